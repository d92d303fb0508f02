"""Methods by name. A method is a prototype rule and a scorer; any two combine."""

from core.methods.base import PrototypeRule, Scorer
from core.methods.baselines import Cosine, Mean
from core.methods.content_weights import ContentWeights
from core.methods.cosine_transformer import CosineTransformer
from core.methods.slot_weights import SlotWeights

METHODS: dict[str, tuple[type[PrototypeRule], type[Scorer]]] = {
    "fsct": (ContentWeights, CosineTransformer),
    "fsct-paper": (SlotWeights, CosineTransformer),
    "nearest": (Mean, Cosine),
}
