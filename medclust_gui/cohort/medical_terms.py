"""Knows a medical term by its parts, which many languages share, so that no list need hold every inflection."""

import re
from unicodedata import combining, normalize

# These end a word. Such as -itis, -oma and -pathy also end surnames, and are left out.
_ENDINGS = """
e[ck]tom(y|ie|ia) [oa]s?tom(y|ie) ostomia plast(y|ie|ia) s[ck]op(y|ic|ie|ia) graph(y|ie) olog(y|ical|ie|ia) aemia
cemia demia kemia paresis parese plegi[ae] [ck]ardi[ae] (myo|mio|neuro|nephro|nefro|retino|angio)path?(y|ie|ia)
[ziu]mab tinib vastatina? sartan [aio]pril olol dipin[eo]? xaban cillin mycin floxacin azole platin taxel gliflozin
gliptin glutide
"""
# These may have a prefix, and any short ending. They are spelled without accents.
_ROOTS = """
is(ch|qu)a?emi h?a?emorr?h?ag infar[ck]t (c|k)ardio(emb|gen|vas|log) a(th|t)h?ero[st] thromb trombo[lst] embol[iy]
la[ck]un(ar|ai) [ck]r[yi]ptogen idiopath?i hypertens hipertens ipertens hypertro hipertro diabet diureti
th?erap(y|ie|ia) anti(biot|[ck]oag|agg?re|hyp|hip|depr|diab|plaq|vir) [ck]orti[ck]o [ck]ar[cz]inom sar[ck]om blastom
metasta[sz] ch?irurgi quirurgi ins?ulin metformin aspirin h?eparin warfarin e?statin[ae]s?$ pneumon neumon pulmon
respirat neurolog on[ck]olog infe[ck][tc]i sep(sis|tic|tis) dilatat valvul paroxy paroxi persisten permanen re[cz]idiv
remissi progress?i s[yi][mn]p?tomat palliat paliat adjuvant adyuvant laparos[ck] rehabilit [ck]oronar(y|i[aoe])
ишемическ геморрагическ кардиоэмбол атеро[тс] лакунарн инфаркт диабет гипертон гипертенз диуретик терапи
анти(би|ко|аг) карцином саркома метастаз хирургическ консервативн инсулин метформин аспирин гепарин варфарин статин
пневмони сепсис пароксизм персистир постоянн рецидив ремисси тромболи стенокарди фибрилляци стентирован шунтирован
"""
_PREFIXES = (
    "non|nicht|a|pre|prae|neo|adeno|chemo|chimio|quimio|chemio|radio|immuno?|hormono?|mono|poly|osteo|glio|химио"
)
# Chinese, Japanese and Korean leave no spaces, so a whole run must be made of these. A lone sign is no name's ending.
_PIECES = """
高血圧 高血压 高血壓 糖尿病 冠心病 心不全 心衰 心房細動 房颤 心筋 心肌 梗塞 梗死 出血 缺血 虚血 卒中 肺炎 敗血症
脓毒症 腫瘍 肿瘤 転移 转移 再発 复发 心原性 心源性 ラクナ アテローム 血栓 塞栓 栓塞 大动脉 小动脉 粥样硬化 闭塞 腺癌
鳞癌 扁平上皮癌 肺癌 胃癌 肝癌 乳癌 乳腺癌 大腸癌 急性 慢性 正常 異常 异常 手術 手术 化学療法 化疗 放疗 放射線 治療
治疗 保存的 保守 介入 薬物 药物 利尿 遮断 阻滞 阻害 抑制 抗凝 抗血小板 スタチン 他汀 アスピリン 阿司匹林 インスリン
胰岛素 喫煙 吸烟 禁煙 戒烟 飲酒 饮酒 現在 過去 既往 从不 已婚 未婚 既婚 离异 丧偶 退院 出院 転院 入院 住院 外来 门诊
緊急 急诊 待機 择期 自宅 好转 治愈 軽快 改善 悪化 对照 対照 观察 其他 その他 両側 双侧 左側 右側 左侧 右侧 城市 农村
ステージ あり なし 고혈압 당뇨병 당뇨 뇌경색 뇌출혈 허혈성 출혈성 심부전 폐렴 수술 항암 치료 흡연 금연 음주 현재 과거
기혼 미혼 퇴원 입원 외래 응급 정상 대조 기타 있음 없음
"""
_BEFORE, _AFTER = "非不未無无脳脑β비", "性型期級级度群組组薬药剤剂歴史者자군"
_TERM = re.compile(
    rf"[a-z]{{2,}}({'|'.join(_ENDINGS.split())})|({_PREFIXES})?({'|'.join(_ROOTS.split())})[a-zа-я]{{0,8}}"
    r"|(i{1,3}|iv|vi{0,3}|ix)[abc]?"
)
_RUN = re.compile(
    rf"([{_BEFORE}]?({'|'.join(_PIECES.split())})[{_AFTER}]{{0,2}})+|(i{{1,3}}|iv|[abo]|ab)?[期級级型群組组歳岁]|[기급세]"
)


def is_medical_term(word: str) -> bool:
    """`word` is a run of letters, case-folded."""
    plain = "".join(letter for letter in normalize("NFD", word) if not combining(letter))
    return bool(_TERM.fullmatch(plain) or _RUN.fullmatch(word))
