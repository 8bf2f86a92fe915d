"""The largest errors that are only wrong, and not unsafe, where 1% of the key is a poor measure."""

ALTITUDE_FT = 10
CG_IN = 0.2
MASS_KG = 20
QNH_HPA = 1
