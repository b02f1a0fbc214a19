"""A binary classification tree, grown best split first."""

from sklearn.tree import DecisionTreeClassifier


def build(width: int, classes: int, *, leaves: int = 23) -> DecisionTreeClassifier:
    return DecisionTreeClassifier(max_leaf_nodes=leaves)
