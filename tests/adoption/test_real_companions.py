"""The companions, a minimum release and required symbols, on conda-forge's rdma-core."""

import pytest

from sandbox import SYSTEM_LIBRARY


@pytest.mark.parametrize("name", ["rdma-core-28-whole", "rdma-core-55", "rdma-core-newest"])
def test_every_companion_comes_from_the_environment(box, downloads, name):
    conda = downloads.conda(name)
    report = box.report("--require", "rdmacm,mlx5,efa", CONDA_PREFIX=conda)
    assert {check: part["library"] for check, part in report["companions"].items()} == {
        check: f"{conda}/lib/lib{check}.so" for check in ("rdmacm", "mlx5", "efa")}


@pytest.mark.parametrize("setting, cause", [
    ("--verbs-symbols=ibv_post_send,ibv_ece", "does not provide ibv_ece"),
    ("--verbs-min-version=29", "is release 28.9")])
def test_rdma_core_28_loses_with_its_companions(box, downloads, setting, cause):
    report = box.report("--require", "mlx5", setting,
                        CONDA_PREFIX=downloads.conda("rdma-core-28-whole"))
    assert report["verbs"]["library"] == str(SYSTEM_LIBRARY)
    assert report["companions"]["mlx5"]["library"] == str(SYSTEM_LIBRARY.with_name("libmlx5.so"))
    assert cause in str(report["findings"])
