import copy
import pickle

import pytest


@pytest.mark.parametrize("method", ["learnt", "mrh"])
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda gallery: pickle.loads(pickle.dumps(gallery))])
def test_a_copied_gallery_gives_the_same_matches_and_changes_apart(gallery, demo, method, duplicate):
    gallery, probe = gallery.using(method, views=False), demo("Blend_A_turned")[0]
    matches, twin = gallery.identify(probe), duplicate(gallery)
    assert twin.identify(probe) == matches
    twin.remove("A")
    assert (len(twin), len(gallery)) == (5, 6)
