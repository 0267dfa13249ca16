"""Working components with real state. A part knows its own settings and no fault."""
