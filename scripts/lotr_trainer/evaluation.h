// The value of an outlook. Keep it in step with evaluation.py.

static const float FIRST_OUT[] = {0.8f, 0.95f}, NEXT_OUT = 0.98f, PERSON_OUT = 0.7f, LAST_RESORT = 0.2f, DOUBT = 0.005f;

// The share of a win's worth that is left, with these hobbits out.
static float at_stake(const Outlook* o) {
    float share = 1;
    for (int s = 0; s < o->seats; s++)
        if (!o->alive[s]) share *= (share == 1 ? FIRST_OUT[o->hard] : NEXT_OUT) * (o->people >> s & 1 ? PERSON_OUT : 1);
    return share;
}

static float lost(const Outlook* o) { return 0.01f * (o->stage + o->markers[MAIN[o->stage]] / 14.f); }

static int living_people(const Outlook* o) {
    int count = 0;
    if (o->people)
        LIVING (o, s) count += o->people >> s & 1;
    return count;
}

static float fatal_odds(const Outlook* o, int s) {
    int gap = o->sauron - o->position[s];
    return ((s == SAM ? 3 * (gap == 1) : MAX(0, 4 - gap)) + (gap == 1) + (o->size[s] < 2 - (s == SAM))) / 6.f;
}

static void collect(Outlook* o) {
    LIVING (o, s) {
        if (o->position[s] >= o->sauron || o->owes[s] > o->size[s]) eliminate(o, s);
        for (; o->owes[s]; o->owes[s]--) lose_card(o, s);
    }
}

static void check_tokens(Outlook* o, int spared) {
    LIVING (o, s)
        if (s != spared) o->position[s] += missing(o, s);
}

// Whom Athelas would probably be played for, or -1.
static int likely_spared(const Outlook* o) {
    int best = -1, least = o->stage == SHELOBS_LAIR ? 99 : 1;
    if (company(o) ? holds(&o->hand, ATHELAS) : (int)(o->held >> ATHELAS & 1))
        LIVING (o, s)
            if (missing(o, s)) {
                int room = o->sauron - o->position[s] - missing(o, s);
                if (s == o->bearer && room <= 0) return s;
                if (room < least) best = s, least = room;
            }
    return best;
}

static float value(Outlook o);

static float at_mount_doom(Outlook o) {
    float sum = 0, failure = 1;
    for (int i = 0; i < o.seats; i++) {
        int s = (o.active + i) % o.seats;
        if (!o.alive[s]) continue;
        float falls = fatal_odds(&o, s);
        sum += failure * (1 - falls) * at_stake(&o), failure *= falls, o.alive[s] = 0;
    }
    return sum + failure * lost(&o);
}

static float value_at_end(Outlook* o) {
    int roller = o->stage == MORDOR && !o->rolls[o->bearer] ? o->active : o->bearer;
    if (o->rolls[roller]) {
        float sum = 0;
        o->rolls[roller]--;
        for (int face = 0; face < 6; face++) {
            Outlook p = *o;
            suffer(&p, roller, face);
            sum += value(p);
        }
        return sum / 6;
    }
    LIVING (o, s) o->position[s] += o->rolls[s], o->rolls[s] = 0;
    if (o->stage == MORDOR) return collect(o), at_mount_doom(*o);
    int spared = likely_spared(o);
    if (spared >= 0 && holds(&o->hand, ATHELAS)) spend(o, ATHELAS);
    if (spared >= 0) o->held &= ~BIT(ATHELAS);
    check_tokens(o, spared), collect(o);
    if (!o->alive[o->bearer]) return lost(o);
    pass_ring(o);
    return value(*o);
}

static float prospects(Outlook* o) {
    if (o->due && !finished(o)) test_condition(o);
    collect(o);
    if (!o->alive[o->bearer]) return lost(o);
    if (finished(o)) return value_at_end(o);
    if (o->phase == TURN_OVER || !o->alive[o->active]) o->active = next_living(o, o->active), o->phase = TILE;
    return fmaxf((1 - DOUBT) * at_stake(o) * estimate(o), lost(o) + DOUBT);
}

static float value(Outlook o) {
    int people = living_people(&o);
    float floor = lost(&o), worth = prospects(&o);
    return living_people(&o) < people ? fminf(worth, floor + LAST_RESORT * worth) : worth;
}
