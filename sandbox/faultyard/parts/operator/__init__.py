"""One agent in a loop, its tools, and the checks around them. All of it is simulated."""
