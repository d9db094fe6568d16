"""Where the self-contained app begins. With no Python beside it, the app starts itself for its child processes."""

import sys
from multiprocessing import freeze_support

if __name__ == "__main__":
    if sys.argv[1:] == ["-P", "-m", "medclust_gui.formats.ct.dicom.decoder"]:
        from medclust_gui.formats.ct.dicom.decoder import serve

        serve()
    elif sys.argv[1:] == ["-P", "-m", "medclust_gui.formats.table.readstat"]:
        from medclust_gui.formats.table.readstat import serve

        serve()
    else:
        freeze_support()  # a batch's worker goes no further
        from medclust_gui.cli.main import main

        sys.exit(main())
