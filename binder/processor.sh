# numba's cache is specific to a CPU model, and an image may run on another model than the one that built it.
# So compile for a feature level: x86-64-v3 (AVX2) where it is supported, and otherwise the generic target.
if grep -qw avx2 /proc/cpuinfo && grep -qw bmi2 /proc/cpuinfo && grep -qw fma /proc/cpuinfo; then
    export NUMBA_CPU_NAME=x86-64-v3
else
    export NUMBA_CPU_NAME=generic
fi
export NUMBA_CPU_FEATURES=""
