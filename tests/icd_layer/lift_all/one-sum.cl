// format = 3
// summary = Add a function that nothing calls
// uses = kernel __kernel

__attribute__((used)) SPVMEND_FUNCTION int spvmend_sum(int spvmend_a, int spvmend_b) { return spvmend_a + spvmend_b; }
