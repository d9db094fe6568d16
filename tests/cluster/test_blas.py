from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import ThreadpoolController, threadpool_limits

from medclust_gui.cluster.blas import one_blas_thread


def numpy_threads():
    libraries = ThreadpoolController().select(user_api="blas").info()
    return {each["num_threads"] for each in libraries if np.__name__ in each["filepath"]}


def test_the_limit_holds_for_any_thread_until_the_last_job_ends():
    before = numpy_threads()
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
        for starts_first, starts_second in ((one, other), (other, one)):
            first, second = one_blas_thread(), one_blas_thread()
            starts_first.submit(first.__enter__).result()
            assert numpy_threads() <= {1}
            starts_second.submit(second.__enter__).result()
            starts_first.submit(first.__exit__, None, None, None).result()
            assert numpy_threads() <= {1}
            starts_second.submit(second.__exit__, None, None, None).result()
            assert numpy_threads() == before
        with threadpool_limits(1):  # the rest of the program can still set limits of its own
            assert numpy_threads() <= {1}
