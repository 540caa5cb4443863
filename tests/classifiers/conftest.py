import pytest
import torch


@pytest.fixture
def one_thread():
    """Torch's threads spin while they wait for each other, which on a busy machine takes minutes."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)
