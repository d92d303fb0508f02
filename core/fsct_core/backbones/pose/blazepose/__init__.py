"""Google's pretrained BlazePose: its networks, their weights, and how to read their outputs."""
