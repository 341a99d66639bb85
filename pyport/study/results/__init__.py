"""What `compare` and `train` return, and how it prints."""
