// What vkx::compiled has for dense and sparse products.
#include "vkx/products/contraction.ipp"
#include "vkx/products/conv.ipp"
#include "vkx/products/einsum.ipp"
#include "vkx/sparse/product.ipp"
