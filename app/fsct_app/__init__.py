"""All that a person touches: the command, the web app and the window."""
