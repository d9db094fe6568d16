"""The words of clinical forms that an anonymous export may show. Every other word might be a name."""

import re

from medclust_gui.cohort.classes import EVENTS, NON_EVENTS
from medclust_gui.cohort.grades import GRADED_WORDS
from medclust_gui.cohort.medical_terms import is_medical_term
from medclust_gui.cohort.missing_codes import UNKNOWN_WORDS
from medclust_gui.cohort.table import level_key

_ANSWERS = """
yes true positive pos present both all any done tested known recorded available applicable assessed stated specified
blank
possible probable definite likely unlikely suspected confirmed refused pending eligible included excluded completed
ja oui sí si sì sim tak ano igen evet hayir kyllä да так ναι 是 有 あり 有り はい 예 유 نعم כן 阳性 陽性 양성 positiv
positif positivo unbekannt inconnu desconocido desconhecido sconosciuto onbekend неизвестно 不明 不详 미상
male female fmale man woman men women boy girl männlich weiblich divers homme femme masculin féminin hombre mujer varón
masculino femenino feminino maschio femmina uomo vrouw kvinna kvinde kobieta mężczyzna muž žena erkek kadın м ж муж жен
мужской женский 男 女 男性 女性 남 여 남성 여성 남자 여자 ذكر أنثى
"""
_JOINING = """
not non ex and or of with without at in on to by from for than only due per under over most least more less after before
mit ohne und avec sans et con sin y com sem
"""
_MEASURES = """
partial complete total reduced increased decreased stable unstable improved worse worsened unchanged better previous
prior new old young early late acute subacute chronic persistent permanent paroxysmal recurrent transient first second
third fourth single multiple multi double dual triple mixed combined isolated diffuse focal local localised localized
regional distant advanced limited extensive fixed reversible irreversible regular irregular impaired preserved adequate
inadequate controlled uncontrolled short long flat up down upsloping downsloping full half open closed stage grade type
subtype class group subgroup cluster level arm cohort phase dose score risk event value mean row column sheet data
visit baseline day days week weeks month months year years yr yrs hour hours hr hrs min mins minutes pack packs mg g kg
ml l dl mmol cm mm mmhg units stadium grad typ stade grado tipo grupo gruppe groupe tabelle feuil hoja foglio лист
left right bilateral unilateral upper lower anterior posterior inferior superior medial lateral proximal distal central
peripheral midline north south east west urban suburban rural links rechts beidseits gauche droite izquierda derecha
слева справа 左 右 север юг monday tuesday wednesday thursday friday saturday sunday weekday weekend morning night
"""
_CARE = """
home hospital ward icu itu hdu ccu inpatient outpatient emergency elective urgent planned unplanned clinic unit centre
center site department nursing residential rehabilitation rehab hospice community ambulance referral referred transfer
transferred admitted admission discharged discharge readmitted readmission censored lost withdrawn follow facility
placebo active treated untreated treatment intervention standard usual care drug medication surgery surgical medical
medicine conservative palliative curative supportive intensive invasive noninvasive adjuvant neoadjuvant observation
therapy oral intravenous iv subcutaneous diet exercise general spinal epidural sedation robotic laparoscopic endoscopic
endovascular percutaneous radical resection repair replacement transplant bypass stent graft biopsy dialysis ventilation
mechanical oxygen pacemaker thrombolysis cabg pci tpa evt ivt cpap ecmo radiation chemo hormone hormonal targeted
insulin metformin aspirin heparin warfarin clopidogrel ticagrelor dabigatran alteplase tenecteplase statin steroid
steroids antibiotic antibiotics antiplatelet anticoagulant diuretic blocker inhibitor opioid doac noac vaccinated
unvaccinated vaginal caesarean cesarean section spontaneous induced assisted term preterm pregnant premenopausal
postmenopausal ct mri ultrasound ecg imaging clinical laboratory test sample serum plasma urine
smoking married unmarried divorced widowed separated partner employed unemployed retired student worker work job self
private public government govt insured uninsured insurance medicare medicaid school graduate education alone family
spouse relative carer patient child children adult elderly infant frail robust fit healthy alcohol dependent independent
white black asian hispanic latino african american caucasian european native indigenous pacific islander
"""
_BODY = """
brain cerebral cerebellar cerebellum brainstem cortical subcortical deep lobar frontal parietal temporal occipital basal
ganglia thalamus thalamic carotid vertebral basilar intracranial intracerebral subarachnoid subdural circulation mca aca
pca ica artery arteries arterial vein venous vessel vascular heart cardiac cardio cardiovascular coronary myocardial
atrial ventricular aortic mitral valve valvular sinus lad lcx rca lung pulmonary respiratory chest liver hepatic kidney
renal bladder prostate breast ovary ovarian uterus cervix cervical colon colorectal rectum rectal stomach gastric bowel
pancreas pancreatic biliary oesophagus esophagus thyroid skin bone blood head neck spine lumbar thoracic abdominal hip
knee shoulder limb leg urinary gastrointestinal metabolic endocrine neurological psychiatric motor sensory cognitive
node nodes nodal cell ductal lobular squamous luminal serous mucinous papillary tissue soft lv st wave hr er her
"""
_ILLNESS = """
stroke tia ischaemic ischemic haemorrhagic hemorrhagic haemorrhage hemorrhage bleed bleeding infarct infarction lacunar
lacune cardioembolic cardioembolism embolic embolism thrombotic thrombosis atherothrombotic atherosclerotic
atherosclerosis occlusion occlusive stenosis dissection aneurysm watershed cryptogenic determined undetermined etiology
aetiology cause causes mimic syndrome disorder laa svo lvo esus ich sah lacs pacs pocs tacs laci paci poci taci oth
angina anginal pain typical atypical symptomatic stemi nstemi acs cad chf hfref hfpef hfmref lbbb rbbb lvh failure
fibrillation flutter block arrest arrhythmia hypertrophy abnormality defect shock hypertension hypertensive hypotension
normotensive diabetes diabetic prediabetes gestational copd asthma pneumonia ards covid influenza tuberculosis hiv
endocarditis myocarditis meningitis colitis gastritis cholecystitis
hepatitis cirrhosis pancreatitis appendicitis arthritis ckd aki dvt infection infectious infected sepsis septic viral
bacterial fungal inflammatory autoimmune congenital idiopathic trauma traumatic injury fracture fall burn dementia
demented nondemented converted delirium depression anxiety epilepsy seizure migraine headache fever cough cancer tumour
tumor malignant malignancy metastatic metastasis melanoma lymphoma myeloma glioma glioblastoma meningioma nsclc sclc
relapse relapsed remission progression progressive recurrence response responder nonresponder resistant sensitive
susceptible refractory resolved cured free disability disabled complication success successful failed mutant mutated
mutation wild wildtype amplified methylated unmethylated detected undetected reactive outcome favourable favorable
unfavourable unfavorable nonsurvivor survival ab af mi dm ht htn pe cr pr sd pd nyha asa ecog
"""
_DRUGS = """
ace acei arb arni mra sglt glp dpp ccb bb ppi nsaid ssri snri lmwh ufh vka dapt sapt dmard tnf oad laba lama ics beta
alpha calcium channel receptor proton pump loop thiazide nitrate digoxin amiodarone furosemide spironolactone
prasugrel ezetimibe sulfonylurea sulphonylurea paracetamol ibuprofen morphine fentanyl propofol ketamine
prednisone prednisolone dexamethasone methotrexate tamoxifen levetiracetam valproate saline sham biologic agent
"""
_FORMS = """
dilated restrictive obstructive alcoholic nonalcoholic toxic genetic familial hereditary acquired degenerative
structural functional essential heterozygous homozygous carrier blunt penetrating accident clean contaminated
cardiogenic hypovolaemic hypovolemic sedentary vigorous inactive housewife homemaker manual professional illiterate
literate cohabiting income quartile tertile quintile spring summer autumn winter sirs resp neuro gi gu msk ent ed
cauc chinese indian arab aboriginal multiracial race origin vessels disease circumflex main wall septal apical
ventilated intubated conscious unconscious quit passive social drinker ambulatory bedridden wheelchair
"""
_IN_OTHER_LANGUAGES = """
nicht nie niemals früher aktuell raucher raucherin nichtraucher exraucher hemmer betablocker stationär ambulant notfall
elektiv konservativ operativ operation entlassen verlegt zuhause pflegeheim verheiratet ledig geschieden verwitwet
schlaganfall blutung hirnblutung vorhofflimmern herzinsuffizienz khk kontrolle akut chronisch sonstige sonstiges ass
jamais ancien actuel fumeur fumeuse sevré bêtabloquant iec avk aod avc ait urgence programmé domicile célibataire
marié mariée divorcé veuf veuve témoin traitement aigu chronique bilatéral droit inhibiteur
nunca fumador fumadora exfumador fumante tabagista estadio estadío estágio estádio grau clase classe ieca bra
betabloqueante betabloqueador bloqueante inhibidor inibidor cirugía cirurgia urgente urgencia programada electiva
eletiva ictus acv soltero soltera solteiro casado casada divorciado divorciada viudo viuda viúvo viúva izquierdo derecho
esquerdo direito agudo aguda crónico crónica crônico tratamiento tratamento controle otra outro outra domicilio
fumatore fumatrice stadio sinistro destro celibe nubile coniugato vedovo vedova dimesso altro acuto cronico
nooit roker gestopt gehuwd ongehuwd overig palący niepalący stopień etap lewy prawy inne udar evre derece diğer
не ст стадия степень тип группа класс фк курит курил курящий некурящий бывший никогда есть был мужчина женщина инсульт
оим ибс хсн хобл тиа иапф бра бета блокаторы ингибиторы плановая экстренная операция контроль плацебо другое левый
правый острый хронический женат замужем холост лет года город село перевод улучшение ухудшение
"""
# Each is also somebody's name, or could be initials. Among other clinical words it is taken for one of them.
_ALSO_NAMES = """
well good low high fair poor small large little long short young old early light mild minor major middle very voice pain
north south east west white black wild free flat full home ward hospital man male boy child self case day days week
weeks monday friday sunday head neck bone blood cell heart lung colon deep fall burn block shock fit noble care down
new more best open urban links self grade stage stadium grad hoog laag hoch stark leicht klein gering schwer grave leve
alto bajo basso medio severo severa vivo léger licht lieve orta tot sim tak ano ja si da ne nu nie nei nem non nee nej
no nil yok não nao con sin com sem et mit to in on at by or per ex trace alert worker job public masculin femme divers
tia asa aki sah laci paci poci taci ica lad cad her sağ latino pacific native brain hip knee limb skin school stable
ace arb arni mra lama laba beta alpha loop sham spring summer autumn winter blunt carrier main wall
marié casado ait bra iec ass droit roker evre lewy inne ancien arab бра тиа тип село город класс
agudo blank coma geen general grau hemmer infant iva izquierdo kidney less min oral sans true valve vic íva derecho
fever mimic second term dual double marked heavy average
유 여 남 무 예 左 右 无 無 有 是 юг север
"""
FILLERS = frozenset({"no", "other", "others", "none", "unknown", "unspecified", "missing", "andere", "autre", "otro"})
FILLERS |= UNKNOWN_WORDS


def _words(*texts: str) -> frozenset[str]:
    return frozenset(level_key(word).casefold() for text in texts for word in re.findall(r"[^\W\d_]+", text))


_CLINICAL = _words(_ANSWERS, _JOINING, _MEASURES, _CARE, _BODY, _ILLNESS, _DRUGS, _FORMS, _IN_OTHER_LANGUAGES)
_CLINICAL |= _words(*FILLERS, *GRADED_WORDS, *NON_EVENTS, *EVENTS, *UNKNOWN_WORDS)
_NAMES = _words(_ALSO_NAMES)


def is_clinical(word: str) -> bool:
    """`word` is a run of letters, case-folded."""
    return word in _CLINICAL or (len(word) > 4 and word.removesuffix("s") in _CLINICAL) or is_medical_term(word)


def is_also_a_name(word: str) -> bool:
    return word in _NAMES or word.removesuffix("s") in _NAMES or (len(word) == 2 and word.isascii())
