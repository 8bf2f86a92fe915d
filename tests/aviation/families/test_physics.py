import numpy as np
import pytest
from ambiance import Atmosphere

from avbench_async.aviation import physics


@pytest.mark.parametrize("altitude_m", [0, 1500, 8000, 11000, 15000, 20000])
def test_the_atmosphere_agrees_with_ambiance(altitude_m):
    air = Atmosphere(Atmosphere.geop2geom_height(altitude_m))
    kelvin = physics.isa_temperature_k(altitude_m)
    assert kelvin == pytest.approx(air.temperature[0])
    assert physics.isa_pressure_pa(altitude_m) == pytest.approx(air.pressure[0], rel=1e-5)
    assert physics.isa_density_kg_m3(altitude_m) == pytest.approx(air.density[0], rel=1e-5)
    assert physics.speed_of_sound_m_s(kelvin) == pytest.approx(air.speed_of_sound[0], rel=1e-5)


@pytest.mark.parametrize("x", [0, 0.5, 2, 6.25, 10])
def test_interpolation_agrees_with_numpy(x):
    xs, ys = (0, 2, 10), (5, -3, 40)
    assert physics.interpolate(x, xs, ys) == pytest.approx(np.interp(x, xs, ys))


@pytest.mark.parametrize("x", [-0.1, 10.1])
def test_a_table_is_not_extrapolated(x):
    with pytest.raises(ValueError, match="outside the table"):
        physics.interpolate(x, (0, 10), (1, 2))


@pytest.mark.parametrize(
    ("degrees", "written"), [(0, "360"), (359.6, "360"), (-5, "355"), (367, "007")]
)
def test_directions_are_written_from_001_to_360(degrees, written):
    assert physics.compass(degrees) == written
