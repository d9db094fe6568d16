"""Jobs for worker processes, which can only import from a plain module."""

import threading
import time

from medclust_gui.jobs.parallel import thread_map


def threads_used(_task):
    """By our own pool, by OpenCV, and by the widest BLAS."""
    import cv2
    from threadpoolctl import threadpool_info

    def visit(_):
        time.sleep(0.01)
        return threading.get_ident()

    widest = max(library["num_threads"] for library in threadpool_info())
    return len(set(thread_map(visit, range(8)))), cv2.getNumThreads(), widest
