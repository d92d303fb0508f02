from fsct_export.precision import agreement
from fsct_export.precision.agreement import OneShotLabels
from tests import support
from tests.support import stranger


def test_agreement_counts_a_picture_without_a_person_as_wrong(model):
    classes = {pose: [support.picture(pose), stranger(pose)] for pose in ("tree", "warrior")}
    classes["tree"].append(support.picture(None))
    assert agreement.can_compare(classes)
    assert OneShotLabels.of(model, classes).predicted.tolist() == [0, -1, 1, 0, -1, 1]
