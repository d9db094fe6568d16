"""Words of clinical forms that name nobody. Those that are also common names, such as White or May, are left out."""

from medclust_gui.cohort.classes import EVENTS, NON_EVENTS
from medclust_gui.cohort.missing_codes import UNKNOWN_WORDS

_ANSWERS = """
yes true positive pos present other others both not non ex and or of with without at in on only all any done tested
ja oui sí si sì sim não nao nee nej nie tak ne ano igen nem evet hayir да нет так ні ναι όχι 是 否 有 无 無 あり なし
はい いいえ 예 아니오 유 무 نعم لا כן לא 阳性 阴性 陽性 陰性 positiv negativ positif négatif positivo negativo
"""
_SEXES = """
male female fmale man woman men women männlich weiblich divers homme femme masculin féminin hombre mujer varón masculino
femenino feminino maschio femmina uomo vrouw kobieta mężczyzna muž žena erkek kadın м ж муж жен мужской женский
男 女 男性 女性 남 여 남성 여성 남자 여자 ذكر أنثى
"""
_DEGREES = """
mild moderate severe high medium intermediate very slight minor major partial complete total elevated raised reduced
borderline stable improved worse worsened unchanged current former past previous daily weekly monthly sometimes often
always rarely occasionally early late acute chronic primary secondary first second third ii iii iv stage grade type
class group level leicht mittel schwer leve moderado grave léger modéré sévère
"""
_PLACES = """
left right bilateral unilateral upper lower middle anterior posterior medial lateral proximal distal central peripheral
north south east west urban rural home hospital ward icu inpatient outpatient emergency elective urgent links rechts
gauche droite izquierda derecha
"""
_CLINICAL = """
smoker nonsmoker smoking smokes smoked formerly placebo active treated untreated treatment standard usual care drug
surgery surgical medical conservative chemotherapy radiotherapy insulin metformin aspirin heparin warfarin oral diet
married single divorced widowed separated employed unemployed retired underweight overweight obese typical atypical
asymptomatic symptomatic malignant ischaemic ischemic haemorrhagic hemorrhagic lacunar cardioembolic cryptogenic
undetermined large small artery vessel stroke tia lacs pacs pocs tacs lbbb rbbb stemi nstemi angina sinus diabetes
hypertension cancer infection sepsis trauma dependent discharged transferred censored relapse remission progression ab
patient self relative carer spouse family column row value mean risk event
"""
EVERYDAY_WORDS = frozenset(
    {*NON_EVENTS, *EVENTS, *UNKNOWN_WORDS, *(_ANSWERS + _SEXES + _DEGREES + _PLACES + _CLINICAL).split()}
)
