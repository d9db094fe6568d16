"""Hölder exponents, multifractal denoisers and test signals."""
