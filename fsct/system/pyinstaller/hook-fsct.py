"""What PyInstaller cannot find by reading fsct's imports: the files that fsct loads."""

from fsct.system.resources import asset

datas = [
    (str(asset("bundle")), "fsct/assets/bundle"),
    (str(asset("starters.json")), "fsct/assets"),
    (str(asset("demo.mp4")), "fsct/assets"),
]
