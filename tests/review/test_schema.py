"""A stored class cannot change without a new version of the format."""

import json

from tests.review.schema import SNAPSHOT, schema


def test_the_stored_fields_are_those_of_this_version():
    advice = "Raise FORMAT_VERSION and add a migration: see CONTRIBUTING.md."
    assert schema() == json.loads(SNAPSHOT.read_bytes()), advice
