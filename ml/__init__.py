"""Whatever is learned from data. Frames in, frames out; no I/O and no orchestration."""
