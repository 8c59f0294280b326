"""Numbers that describe a composition."""

from cfr_core.descriptors.catalogue import (
    DESCRIPTOR_SETS,
    FeatureDescription,
    describe_compositions,
    describe_feature,
    featurize,
    filled_in_values,
)

__all__ = [
    "DESCRIPTOR_SETS",
    "FeatureDescription",
    "describe_compositions",
    "describe_feature",
    "featurize",
    "filled_in_values",
]
