"""The methods that the papers compare with, behind the interface of `SetClassifier`.

They exist to be evaluated: they explain nothing and cannot be saved. Nothing is imported here,
because most of them bring scikit-learn; `archesong.model.comparisons` loads each when it is used.
"""
