// summary = Compute dot of two scalar halves as their product
// format = 3
// uses = dot
// overloads = yes

#ifndef SPVMEND_OWN_dot
SPVMEND_IF_HALF(SPVMEND_OVERLOAD(half, dot, (half a_, half b_)) { return a_ * b_; })
#endif
