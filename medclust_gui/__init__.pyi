from medclust_gui.ct.reading.edits import Verdict as Verdict
from medclust_gui.figures.case_export import export_study as export_study
from medclust_gui.formats.eeg.recordings import read_recording as read_recording
from medclust_gui.formats.scans import read_scan as read_scan
from medclust_gui.formats.table.reader import read_table as read_table
from medclust_gui.jobs.errors import UserError as UserError
from medclust_gui.jobs.progress import Progress as Progress
from medclust_gui.workflows.ct.decisions import judge as judge
from medclust_gui.workflows.ct.results import findings_of as findings_of
from medclust_gui.workflows.examples import like as like
from medclust_gui.workflows.examples import save_scheme as save_scheme
from medclust_gui.workflows.opening import open_demo as open_demo
from medclust_gui.workflows.opening import open_study as open_study
from medclust_gui.workflows.opening import save_study as save_study
from medclust_gui.workflows.segmenting import CtResult as CtResult
from medclust_gui.workflows.segmenting import segment_ct as segment_ct
from medclust_gui.workflows.study import Study as Study

__version__: str
SOFTWARE: str
INTENDED_USE: str
