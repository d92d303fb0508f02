"""The exported site, and the browser code that the app shares with it."""
