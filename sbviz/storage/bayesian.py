"""A fitted Bayesian tree as a description and arrays, and back."""

from collections.abc import Mapping
from typing import Any

from sbviz.estimators import BayesianTreeRegressor
from sbviz.estimators.checking import GivenColumns
from sbviz.runs.chains.packing import Packed, pack_summary, unpack_summary
from sbviz.runs.packing import Arrays
from sbviz.storage.models import plain_parameters, require_fitted, restored_parameters


def describe_bayesian(model: BayesianTreeRegressor) -> Packed:
    require_fitted(model)
    content, arrays = pack_summary(model.summary_)
    parameters = model.get_params()
    if not isinstance(model.prior, str):
        parameters["prior"] = model.settings().plain()["prior"]
    columns = GivenColumns.of_model(model).plain(model.tree_.names)
    return content | columns | {"parameters": plain_parameters(parameters)}, arrays


def restore_bayesian(content: Mapping[str, Any], arrays: Arrays) -> BayesianTreeRegressor:
    model = BayesianTreeRegressor(**restored_parameters(content["parameters"]))
    settings = model.settings()
    if not isinstance(model.prior, str):
        model.prior = settings.prior
    summary = unpack_summary(content, arrays)
    columns = GivenColumns.from_plain(content, summary.tree.names)
    return model.adopt(summary, None, columns)
