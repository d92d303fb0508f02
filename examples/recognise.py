"""Teach two poses from one drawn picture each, then recognise another person, still and moving."""

import fsct
from fsct.mannequin import STANCES, Person, draw, film

poses = fsct.Library(fsct.load())
for name in ("tree", "warrior"):
    poses.add(name, [draw(STANCES[name])])

stranger = Person(skin="#8d5a3b", shirt="#c2412d", girth=1.15)
print("photo:", poses.classify(draw(STANCES["warrior"], stranger)).label)

tracker, last = poses.tracker(), None
for frame, seconds in film([(STANCES["tree"], 1), (STANCES["warrior"], 1), (None, 1)], stranger):
    result = tracker.update(frame, seconds)
    if (now := result.label or result.status) != last:
        print(f"{seconds:.1f} s: {now}")
        last = now
