import math
from pathlib import Path

import pytest

import fsct
from fsct_core.checkpoint import Checkpoint, build
from fsct_core.data import splits
from fsct_core.methods.base_transformers import querying
from fsct_core.methods.base_transformers.wordnet import WordNet
from fsct_core.settings import Architecture, DataSettings
from tests.support import absent

WORDNET = Path("/usr/share/wordnet")


@pytest.fixture(scope="module")
def wordnet():
    if not WORDNET.is_dir():
        absent("WordNet")
    return WordNet(WORDNET)


def nearest(things, **settings):
    """The one training class that each of dog, pear and truck may borrow from."""
    found = splits.read(things)[splits.UNSPLIT]
    train = {name: found[name][:8] for name in ("apple", "bus", "cat", "rose")}
    val = {"dog": found["cat"][8:], "pear": found["apple"][8:], "truck": found["bus"][8:]}
    related = querying.related_classes(splits.Splits(train, val, {}), DataSettings(**settings), 1)
    assert not any(index in related[name] for index, name in enumerate(train))
    return [list(train)[index] for name in val for index in related[name]]


def test_lch_similarity(wordnet):
    # dog - canine - carnivore - feline - cat: five synsets, in a hierarchy 19 deep.
    dog, cat = wordnet.synset("n02084071"), wordnet.synset("Cat")
    assert wordnet.similarity(dog, cat) == pytest.approx(-math.log(5 / 38))
    assert wordnet.synset("017.Shaggy dog") == wordnet.synset("dog.n.01") == dog
    with pytest.raises(fsct.FsctError, match="no noun for class 'xyzzy'"):
        wordnet.synset("xyzzy")


@pytest.mark.usefixtures("wordnet")
@pytest.mark.parametrize("kind", ["wordnet", "text"])
def test_names_find_their_kin(things, kind):
    assert nearest(things, querying=kind) == ["cat", "apple", "bus"]


TABLE = """Class;Furry;Sweet;Wheels
Apple;0;1;0
Bus;0;0;1
Cat;1;0;0
Rose;0;-1;0

dog;0,9;0,1;0
pear;0;0,5;0,1
truck;0;0;6
"""


def test_attributes_find_their_kin(things, tmp_path):
    table = tmp_path / "table.csv"
    table.write_text(TABLE, "utf-8-sig", newline="\r\n")
    sources = {"querying": "attributes", "knowledge": str(table)}
    assert nearest(things, **sources) == ["cat", "apple", "bus"]
    for old, new, message in [("truck", "van", "no row .* 'truck'"), ("6", "", "line 9")]:
        table.write_text(TABLE.replace(old, new))
        with pytest.raises(fsct.FsctError, match=message):
            nearest(things, **sources)


def test_an_oracle_goes_by_class_means(things, tmp_path):
    Checkpoint(build(Architecture("conv4", "nearest", 32)), {}).save(tmp_path / "oracle")
    found = nearest(things, querying="oracle", knowledge=str(tmp_path / "oracle"))
    assert found == ["cat", "apple", "bus"]
