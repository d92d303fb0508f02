"""Methods by name. A method is a prototype rule and a scorer, written `rule+scorer`."""

from fsct import FsctError
from fsct_core.methods.base import PrototypeRule, Scorer
from fsct_core.methods.base_transformers.rule import BaseTransformer, SupportTransformer
from fsct_core.methods.baselines import Cosine, Distance, Mean
from fsct_core.methods.content_weights import ContentWeights
from fsct_core.methods.cosine_transformer import CosineTransformer, ResidualTransformer
from fsct_core.methods.cross_transformer import AllShots, CosineCross, SoftmaxCross
from fsct_core.methods.slot_weights import SlotWeights
from fsct_core.methods.softmax_transformer import FairSoftmaxTransformer, SoftmaxTransformer

RULES: dict[str, type[PrototypeRule]] = {
    "mean": Mean,
    "content": ContentWeights,
    "slots": SlotWeights,
    "base": BaseTransformer,
    "support": SupportTransformer,
}
SCORERS: dict[str, type[Scorer]] = {
    "cosine": Cosine,
    "distance": Distance,
    "fsct": CosineTransformer,
    "residual": ResidualTransformer,
    "softmax": SoftmaxTransformer,
    "fair-softmax": FairSoftmaxTransformer,
}
METHODS: dict[str, tuple[type[PrototypeRule], type[Scorer]]] = {
    "fsct": (ContentWeights, CosineTransformer),
    "fsct-residual": (ContentWeights, ResidualTransformer),
    "fsct-paper": (SlotWeights, CosineTransformer),
    "fsct-softmax": (SlotWeights, SoftmaxTransformer),
    "fsct-fair-softmax": (SlotWeights, FairSoftmaxTransformer),
    "ctx": (AllShots, CosineCross),
    "ctx-softmax": (AllShots, SoftmaxCross),
    "bt": (BaseTransformer, Distance),
    "st": (SupportTransformer, Distance),
    "protonet": (Mean, Distance),
    "nearest": (Mean, Cosine),
}


def find(name: str) -> tuple[type[PrototypeRule], type[Scorer]]:
    rule, _, scorer = name.partition("+")
    if rule in RULES and scorer in SCORERS:
        return RULES[rule], SCORERS[scorer]
    if name not in METHODS:
        raise FsctError(
            f"there is no method '{name}'; choose from {', '.join(METHODS)}, or join one of "
            f"{', '.join(RULES)} to one of {', '.join(SCORERS)} with a +"
        )
    return METHODS[name]
