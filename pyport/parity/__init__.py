"""Finding R, calling it, and comparing it with the port stage by stage."""
