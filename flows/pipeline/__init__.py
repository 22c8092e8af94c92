"""The study's stages in order, with their caching, parallelism and record of attempts."""
