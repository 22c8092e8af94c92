"""What a study is, how its file is read, and which variables it needs."""
