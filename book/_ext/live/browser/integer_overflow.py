"""Keep a reader's products, powers and sums from wrapping around in numpy's 32-bit integers.

The browser's default integer has 32 bits, and a notebook's has 64. The default cannot simply be
widened, because ``np.bincount`` and ``np.repeat`` reject 64-bit integers here. So these operations
are computed in 64 bits, and a small result is narrowed again.
"""

import ast
import builtins
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

NARROW_LIMIT = 2**24  # leaves room for additions, which are not intercepted
_OPERATORS = {ast.Mult: "mul", ast.Pow: "pow", ast.LShift: "lshift", ast.MatMult: "matmul"}
_WITHOUT_DTYPE = {"dot", "inner", "outer"}
_FUNCTIONS = _WITHOUT_DTYPE | {
    *("sum", "cumsum", "prod", "cumprod", "accumulate", "reduce"),
    *("multiply", "power", "pow", "square", "left_shift", "matmul"),
}
_OPERATOR_FUNCTIONS = vars(operator)
_SAFE_TYPES = {int, float, np.float64}
_NUMPY_TYPES = (np.ndarray, np.integer)


def widen_arithmetic(tree: ast.Module) -> ast.Module:
    """Route the operations in ``tree`` that may overflow through this module."""
    _Widener().visit(tree)
    return ast.fix_missing_locations(tree)


class _Widener(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if (name := _OPERATORS.get(type(node.op))) and not _is_float(node):
            return _build_call(node, name, node.left, node.right)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        self.generic_visit(node)
        if (name := _OPERATORS.get(type(node.op))) and isinstance(node.target, ast.Name):
            value = _build_call(node, f"i{name}", ast.Name(node.target.id), node.value)
            return ast.copy_location(ast.Assign([node.target], value), node)
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        match node.func:
            case ast.Attribute(attr=name) | ast.Name(id=name) if name in _FUNCTIONS:
                node.func, node.args = ast.Name("__call_wide__"), [node.func, *node.args]
        return node


def _is_float(node: ast.expr) -> bool:
    """Return whether the syntax alone shows that the value is no integer."""
    match node:
        case ast.Constant(value=float()) | ast.BinOp(op=ast.Div()):
            return True
        case ast.BinOp(left=left, right=right):
            return _is_float(left) or _is_float(right)
    return False


def _build_call(original: ast.AST, name: str, left: ast.expr, right: ast.expr) -> ast.expr:
    call = ast.Call(ast.Name("__compute_wide__"), [ast.Constant(name), left, right])
    return ast.copy_location(call, original)


def _apply_operator(name: str, left: Any, right: Any) -> Any:
    function = _OPERATOR_FUNCTIONS[name]
    if type(left) in _SAFE_TYPES and type(right) in _SAFE_TYPES:  # the fast path
        return function(left, right)
    if not (_has_dtype(left, np.int32) or _has_dtype(right, np.int32)):
        return function(left, right)
    result = function(_widen(left), _widen(right))
    if name.startswith("i") and isinstance(left, np.ndarray) and left is not result:
        if np.any(result != result.astype(np.int32)):
            raise OverflowError("the result of an in-place operation is out of bounds for int32")
        left[...] = result
        return left
    return result if _has_dtype(left, np.int64) or _has_dtype(right, np.int64) else _narrow(result)


def _call_function(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    result = function(*args, **kwargs)
    if not _has_dtype(result, np.int32) or kwargs.keys() & {"dtype", "out"}:
        return result
    if any(isinstance(value, type | np.dtype | str) for value in args):  # a positional dtype
        return result
    owner = getattr(function, "__self__", function)
    is_method = isinstance(owner, (np.ufunc, *_NUMPY_TYPES))
    if not is_method and getattr(function, "__module__", None) != "numpy":
        return result  # the reader's own function, which may have side effects
    if function.__name__ in _WITHOUT_DTYPE:
        return _narrow(function(*(_widen(np.asarray(value)) for value in args), **kwargs))
    return _narrow(function(*args, **kwargs, dtype=np.int64))


def _has_dtype(value: Any, dtype: type) -> bool:
    return isinstance(value, _NUMPY_TYPES) and value.dtype == dtype


def _widen(value: Any) -> Any:
    return value.astype(np.int64) if _has_dtype(value, np.int32) else value


def _narrow(value: Any) -> Any:
    if _has_dtype(value, np.int64) and ((value > -NARROW_LIMIT) & (value < NARROW_LIMIT)).all():
        return value.astype(np.int32)
    return value


vars(builtins).update(__compute_wide__=_apply_operator, __call_wide__=_call_function)
