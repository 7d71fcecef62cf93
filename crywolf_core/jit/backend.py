"""How kernels become machine code, which takes less time than Numba's own way.

Numba optimises each function together with all that it calls, and makes machine code of them, so
a rule that lies eight calls deep is compiled eight times. Here a kernel that another calls stays
as LLVM's intermediate code, and only one that Python calls, or that is shared, goes on to
machine code.
"""

import gc
from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

#: How the name of a shared kernel ends.
SHARED = "_compiled_once"
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


class _Library(JITCodeLibrary):  # type: ignore[misc]
    _final_module: Any

    def _optimize_functions(self, module: Any) -> None:
        """Only tidy it, since the real optimisation comes later."""
        for function in module.functions:
            if SHARED in function.name:  # the rest of Numba's name differs between processes
                function.name = function.name.partition(SHARED)[0] + SHARED
        module.data_layout = self._codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_instruction_combine_pass()
        passes.run(module, self._codegen._pass_builder())


class _InnerLibrary(_Library):
    def finalize(self) -> None:
        own = self._final_module  # its callees are not in it yet
        for function in own.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = "linkonce_odr"
        self._variables = [
            str(each) for each in own.global_variables if each.linkage == llvm.Linkage.common
        ]
        super().finalize()

    def _optimize_final_module(self) -> None:
        """Set the code aside for callers, and leave Numba only the variables that it looks for."""
        self._shared_module = self._final_module
        self._final_module = llvm.parse_assembly("\n".join(self._variables))


class _OuterLibrary(_Library):
    def _optimize_final_module(self) -> None:
        """Its callees become its own, so that LLVM may drop the arguments that they do not use."""
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr and function.name.startswith("_ZN"):
                function.linkage = "internal"
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _SharedLibrary(_OuterLibrary):
    def _optimize_final_module(self) -> None:
        """Give callers none of the code, so that they find the machine code by its name."""
        super()._optimize_final_module()
        self._shared_module = self._codegen.create_library(self.name)._final_module


class _Compiler(Compiler):  # type: ignore[misc]
    library: type[_Library]

    def define_pipelines(self) -> Any:
        state = self.state
        state.library = self.library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        return super().define_pipelines()


class InnerCompiler(_Compiler):
    """For a kernel that other kernels call."""

    library = _InnerLibrary


class OuterCompiler(_Compiler):
    """For a kernel that Python calls."""

    library: type[_Library] = _OuterLibrary

    def compile_extra(self, function: Any) -> Any:
        """Compiling makes millions of objects, and Python would keep searching them for garbage."""
        usual = gc.get_threshold()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        try:
            return super().compile_extra(function)
        finally:
            gc.set_threshold(*usual)


class SharedCompiler(OuterCompiler):
    """For a large kernel that several others call."""

    library = _SharedLibrary
