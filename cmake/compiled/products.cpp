// What vkx::compiled has for dense and sparse products, and the factorisations on top of them.
#include "vkx/codegen/statements.ipp"
#include "vkx/factorisations/primitive.ipp"
#include "vkx/phases/run.ipp"
#include "vkx/products/contraction.ipp"
#include "vkx/products/conv.ipp"
#include "vkx/products/einsum.ipp"
#include "vkx/sparse/product.ipp"
