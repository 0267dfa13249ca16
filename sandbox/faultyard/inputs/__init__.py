"""Reading what users write, and the bundled files that have the same form."""
