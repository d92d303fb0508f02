"""Teaching from photos and videos, for the command line and the web app alike.

`plans` says which files teach which pose, `shots` embeds them, and `report` stores the shots and
says what came of each file.
"""
