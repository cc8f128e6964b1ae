"""Calling machine code by its address, so that the caller is compiled without it."""

from typing import Any

from numba.core import cgutils


def code_address(dispatcher: Any) -> int:
    """Where the code of a function that was compiled for one signature starts."""
    [result] = dispatcher.overloads.values()
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


def emit_call(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    """For a primitive: call the code at the first argument with the other words. Its exceptions pass up."""
    convention, parameters = context.call_conv, sig.args[1:]
    function = builder.inttoptr(args[0], convention.get_function_type(sig.return_type, parameters).as_pointer())
    status, result = convention.call_function(builder, function, sig.return_type, parameters, args[1:])
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return result
