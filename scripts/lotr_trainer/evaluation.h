// The value of an outlook. Keep it in step with evaluation.py.

static float lost(const Outlook* o) { return 0.025f * (o->stage + o->markers[MAIN[o->stage]] / 14.f); }

static float won(const Outlook* o) {
    int living = 0;
    LIVING (o, s) living++;
    return 0.8f + 0.2f * living / o->seats;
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
    if (o->held & BIT(ATHELAS))
        LIVING (o, s)
            if (missing(o, s)) {
                int room = o->sauron - o->position[s] - missing(o, s);
                if (s == o->bearer && room <= 0) return s;
                if (room < least) best = s, least = room;
            }
    return best;
}

static float value(Outlook o);

static float value_at_end(Outlook* o) {
    if (o->rolls[o->bearer]) {
        float sum = 0;
        o->rolls[o->bearer]--;
        for (int face = 0; face < 6; face++) {
            Outlook p = *o;
            suffer(&p, p.bearer, face);
            sum += value(p);
        }
        return sum / 6;
    }
    LIVING (o, s) o->position[s] += o->rolls[s], o->rolls[s] = 0;
    if (o->stage == MORDOR) {
        float failure = 1;
        collect(o);
        LIVING (o, s) failure *= fatal_odds(o, s);
        return failure * lost(o) + (1 - failure) * won(o);
    }
    int spared = likely_spared(o);
    if (spared >= 0 && holds(&o->hand, ATHELAS)) spend(o, ATHELAS);
    if (spared >= 0) o->held &= ~BIT(ATHELAS);
    check_tokens(o, spared), collect(o);
    if (!o->alive[o->bearer]) return lost(o);
    pass_ring(o);
    return value(*o);
}

static float value(Outlook o) {
    if (o.due && !finished(&o)) test_condition(&o);
    collect(&o);
    if (!o.alive[o.bearer]) return lost(&o);
    if (finished(&o)) return value_at_end(&o);
    if (o.phase == TURN_OVER || !o.alive[o.active]) o.active = next_living(&o, o.active), o.phase = TILE;
    Features f;
    Row lanes;
    features(&o, &f);
    return forward(&f, &lanes);
}
