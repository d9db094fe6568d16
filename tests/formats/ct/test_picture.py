import numpy as np
import pytest
from PIL import ExifTags, Image

from medclust_gui.formats.scans import list_series, read_scan
from medclust_gui.jobs.errors import FileError

GREY = np.add.outer(np.arange(16) * 12, np.arange(26) * 3).astype(np.uint8)


@pytest.mark.parametrize(("name", "error"), [("a.png", 0), ("a.TIF", 0), ("a.jpeg", 3)])
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_grey_levels_with_no_hu_or_side(tmp_path, name, error, mode):
    Image.fromarray(GREY).convert(mode).save(tmp_path / name)
    volume = read_scan(tmp_path / name).volume
    assert np.abs(volume.voxels[0] - GREY).max() <= error
    assert not (volume.calibrated or volume.sided)


@pytest.mark.parametrize(
    ("name", "pixels"), [("a.png", GREY.astype(np.uint16) * 16 + 30000), ("a.tiff", GREY / np.float32(255))]
)
def test_deep_pictures_are_scaled_not_clipped(tmp_path, name, pixels):
    Image.fromarray(pixels).save(tmp_path / name)
    np.testing.assert_array_equal(read_scan(tmp_path / name).volume.voxels[0], GREY)


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_a_photograph_is_turned_as_its_exif_says(tmp_path, name):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(GREY)).save(tmp_path / name, exif=exif)
    np.testing.assert_array_equal(read_scan(tmp_path / name).volume.voxels[0], GREY)


def test_what_is_transparent_is_black(tmp_path):
    Image.new("RGBA", (4, 4), (255, 255, 255, 0)).save(tmp_path / "a.png")
    assert not read_scan(tmp_path / "a.png").volume.voxels.any()


def test_a_folder_is_stacked_in_natural_order_without_pictures_of_another_size(tmp_path):
    for number in (10, 2, 1):
        Image.new("L", (9, 9), number).save(tmp_path / f"slice{number}.png")
    Image.new("L", (3, 3)).save(tmp_path / "icon.png")
    assert read_scan(tmp_path).volume.voxels[:, 0, 0].tolist() == [1, 2, 10]
    assert read_scan(tmp_path / "slice2.png").volume.voxels.shape == (1, 9, 9)
    assert list_series(tmp_path)[0].thumbnail().shape == (128, 128)


def test_tiff_pages_are_slices_if_they_are_of_one_size(tmp_path):
    pages = [Image.new("L", (9, 9), level) for level in (5, 6, 7)]
    pages[0].save(tmp_path / "a.tif", append_images=pages[1:])
    assert read_scan(tmp_path / "a.tif").volume.voxels[:, 0, 0].tolist() == [5, 6, 7]
    pages[0].save(tmp_path / "b.tif", append_images=[Image.new("L", (4, 4))])
    with pytest.raises(FileError, match="differ in size"):
        read_scan(tmp_path / "b.tif")
