"""What the compiled kernels are built from."""
