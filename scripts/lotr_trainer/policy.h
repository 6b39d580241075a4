// How a seat chooses, from its outlook alone. A slightly simpler form of turns.py, paying.py and aid.py.
static uint64_t random_state = 1;
static float noise, patience = 0.02f;  // both in log-odds
static const float WILLINGNESS = 0.06f, TROUBLE = 0.03f;  // in log-odds, against asking another seat

static uint32_t below(uint32_t bound) {
    random_state = random_state * 6364136223846793005ull + 1442695040888963407ull;
    return (random_state >> 32) * bound >> 32;
}

static int cast_die(void) { return below(6); }
static float uniform(void) { return below(1 << 24) / (float)(1 << 24); }
static float shift(float v, float log_odds) { return v + log_odds * v * (1 - v); }
static float judge(const Outlook* o) { return noise ? shift(value(*o), noise * (uniform() - uniform())) : value(*o); }

typedef struct {
    float value;
    int kind, what, whom;
} Choice;
enum { NOTHING, PLAY, DRAW, HEAL, YELLOW, CALL, PUT_ON_RING };

static void consider(Choice* best, float v, int kind, int what, int whom) {
    if (v > best->value) *best = (Choice){v, kind, what, whom};
}

static void consider_rest(Choice* best, const Outlook* o) {
    Outlook p = *o;
    p.size[p.me] += 2, consider(best, judge(&p), DRAW, 0, 0);
    if (o->position[o->me]) p = *o, heal(&p, p.me, 1), consider(best, judge(&p), HEAL, 0, 0);
}

static Choice choose_move(const Outlook* o) {
    Choice best = {.value = -1};
    Outlook p = *o;
    p.phase = TURN_OVER;
    if (o->phase == FIRST_CARD)
        consider_rest(&best, &p);
    else
        consider(&best, judge(&p), NOTHING, 0, 0);
    for (int i = 0; i < o->hand.count; i++) {
        int card = o->hand.cards[i], symbol = symbol_of(card, o->me);
        if ((i && card == o->hand.cards[i - 1]) || (o->me != PIPPIN && o->phase == FIRST_CARD + COLOUR[card])) continue;
        OPEN_LINES (o, l)
            if (symbol == l || symbol == WILD)
                p = *o, play_card(&p, card, l), consider(&best, judge(&p), PLAY, card, l);
    }
    return best;
}

static void slip(Outlook* o, int line, int steps) { o->markers[line] += MIN(steps, spaces_left(o, line)); }

static Choice choose_line(const Outlook* o, int steps, int by_ring) {
    Choice best = {.value = -1};
    OPEN_LINES (o, l) {
        Outlook p = *o;
        (by_ring ? slip : advance)(&p, l, steps);
        consider(&best, judge(&p), PLAY, 0, l);
    }
    return best;
}

static float ring_value(Outlook o, float to_beat) {
    o.ring_used = 1, o.rolls[o.bearer]++;
    if (choose_line(&o, 3, 1).value < to_beat && spaces_left(&o, MAIN[o.stage]) != 4) return 0;
    o.rolls[o.bearer]--;
    float sum = 0;
    for (int face = 0; face < 6; face++) {
        Outlook p = o;
        suffer(&p, p.bearer, face), sum += choose_line(&p, RING_STEPS[face], 1).value;
    }
    return sum / 6;
}

// A pause in which aid may be used: the harm that is coming, and whether a line may move first.
enum { QUIET, BEFORE_ROLL, AFTER_ROLL, RING_HARM, BEFORE_CHECK, SHORT };
typedef struct {
    int kind, seat, face, free;
} Pause;

static float value_after(Outlook o, Pause pause) {
    if (pause.kind == AFTER_ROLL) suffer(&o, pause.seat, pause.face);
    if (pause.kind == RING_HARM && !finished(&o)) o.position[o.bearer]++;
    if (pause.kind == BEFORE_CHECK) {
        int people = living_people(&o);
        check_tokens(&o, pause.seat), collect(&o);
        if (!o.alive[o.bearer]) return lost(&o);
        float floor = lost(&o);
        pass_ring(&o);
        if (living_people(&o) < people) return floor + LAST_RESORT * judge(&o);
    }
    return judge(&o);
}

static void use_gandalf(Outlook* o, int card, int whom) {
    o->gandalf &= ~(1 << card);
    if (card == FORESIGHT) o->foreseen = 3;
    if (card == GUIDANCE) advance(o, whom, 2);
    if (card == HEALING) heal(o, whom, 2);
    if (card == MAGIC) o->events++, o->due = 0;
    if (card == PERSISTENCE) o->size[whom] += 4;
}

static int any_tile_left(const Outlook* o) { return memcmp(o->tiles, (int8_t[10]){0}, sizeof o->tiles); }

static Choice choose_gandalf(const Outlook* o, Pause pause) {
    Choice best = {.value = -1};
    for (int card = FORESIGHT; card <= PERSISTENCE; card++)
        for (int whom = 0; whom < 5 && o->gandalf >> card & 1; whom++) {
            int living = whom < o->seats && o->alive[whom];
            if (card == FORESIGHT  ? !whom && o->phase != HAVEN && !finished(o) && any_tile_left(o)
                : card == GUIDANCE ? pause.free && spaces_left(o, whom)
                : card == HEALING  ? living && o->position[whom]
                : card == MAGIC    ? !whom && o->due && pause.kind == QUIET && !(o->stage == MORDOR && o->events == 5)
                                   : living) {
                Outlook p = *o;
                use_gandalf(&p, card, whom), consider(&best, value_after(p, pause), CALL, card, whom);
            }
        }
    return best;
}

static void use_yellow(Outlook* o, Pause* pause, int card, int whom) {
    if (card == ATHELAS) pause->seat = whom;
    if (card == MIRUVOR) o->size[whom]--, o->size[pause->seat]++;
    if (card == MITHRIL) pause->kind = QUIET;
    if (card == BELT) o->rolls[whom]--, pause->kind = QUIET;
    if (card == ELESSAR) heal(o, whom, 1);
    if (card == LEMBAS) o->size[whom] = 6;
    if (card == PHIAL) o->phase = FIRST_CARD;
}

static int could_help(const Outlook* o, Pause pause, int card, int whom, int wide) {
    switch (card) {
        case ATHELAS: return pause.kind == BEFORE_CHECK && missing(o, whom);
        case MIRUVOR: return pause.kind == SHORT && whom != pause.seat && whom != o->me && o->size[whom];
        case MITHRIL: return pause.kind == AFTER_ROLL && whom == pause.seat;
        case BELT: return pause.kind == BEFORE_ROLL && whom == pause.seat;
        case ELESSAR: return wide && o->position[whom];
        case LEMBAS: return wide && o->size[whom] - (whom == o->me) < 4;
        case PHIAL: return pause.kind == QUIET && o->phase == TILE && !o->due && whom == o->me && whom == o->active;
    }
    return 0;
}

// `wide` lets the seat weigh the aid that could as well wait for a later pause.
static Choice choose_aid(const Outlook* o, Pause pause, int wide) {
    int gandalf = wide && o->shields[o->me] >= 5 && o->gandalf;
    int ring = pause.free && o->me == o->bearer && !o->ring_used && (o->phase != TILE || o->due || pause.kind);
    if (!gandalf && !ring && !(o->hand.count && o->hand.cards[o->hand.count - 1] >= ATHELAS)) return (Choice){0};
    Choice best = {.value = shift(value_after(*o, pause), patience)};
    for (int i = 0; i < o->hand.count; i++)
        if (o->hand.cards[i] >= ATHELAS)
            LIVING (o, s)
                if (could_help(o, pause, o->hand.cards[i], s, wide)) {
                    Outlook p = *o;
                    Pause after = pause;
                    spend(&p, o->hand.cards[i]), use_yellow(&p, &after, o->hand.cards[i], s);
                    consider(&best, value_after(p, after), YELLOW, o->hand.cards[i], s);
                }
    if (gandalf) {
        Outlook p = *o;
        p.shields[p.me] -= 5, consider(&best, choose_gandalf(&p, pause).value, CALL, 0, 0);
    }
    if (ring) {
        Outlook p = *o;
        p.position[p.bearer] += pause.kind == RING_HARM && spaces_left(o, MAIN[o->stage]) > 2;
        consider(&best, ring_value(p, best.value), PUT_ON_RING, 0, 0);
    }
    return best;
}

typedef struct {
    int8_t symbols[6], cards, card, tokens[3], any_token, shields, steps, rolls;
} Cost;

static int symbols_owed(const Cost* c) {
    return c->symbols[1] + c->symbols[2] + c->symbols[3] + c->symbols[4] + c->symbols[5];
}

// Spend the seat's cards on the owed symbols: matching ones first, and Wilds while more than `leave` are owed.
static void pay_symbols(Outlook* o, Cost* c, int leave, Hand* paid) {
    for (int owed; (owed = symbols_owed(c));) {
        int best = 0, least = 9999;
        for (int i = 0; i < o->hand.count; i++) {
            int card = o->hand.cards[i], symbol = symbol_of(card, o->me);
            int covers = MIN(COUNT[card], symbol == WILD ? owed : c->symbols[symbol]);
            if (!covers || (symbol == WILD && owed <= leave && !(c->symbols[WILD] && covers == COUNT[card]))) continue;
            int price = 6 * worth(o, card) / covers + 1000 * (symbol == WILD) + 100 * (card == GOLLUM);
            if (price < least) best = card, least = price;
        }
        if (!best) return;
        int symbol = symbol_of(best, o->me), left = COUNT[best];
        for (int due = WILD; due; due--)
            while (left && c->symbols[due] && (symbol == WILD || symbol == due)) left--, c->symbols[due]--;
        spend(o, best), put(paid, best), o->rolls[o->me] += best == GOLLUM;
    }
}

// The viewer and those who share a cost with it, and then any who could make up what those can't pay.
typedef struct {
    int sharing, count, seats[5];
} Payers;
#define ALONE(s) (&(Payers){1, 1, {s}})

// Take one shield (kind 3) or life token from whichever of the seats misses it least. Return 0 if none has one.
static int take_item(Outlook* o, const Payers* payers, int first_kind, int last_kind) {
    Choice best = {.value = -1};
    const int* seats = payers->seats;
    for (int i = 0; i < payers->count && !(i == payers->sharing && best.kind); i++)
        for (int kind = first_kind; kind <= last_kind; kind++) {
            int8_t* pile = kind == 3 ? &o->shields[seats[i]] : &o->tokens[seats[i]][kind];
            if (*pile) --*pile, consider(&best, shift(value(*o), -TROUBLE * i), PLAY, kind, seats[i]), ++*pile;
        }
    if (best.kind) --*(best.what == 3 ? &o->shields[best.whom] : &o->tokens[best.whom][best.what]);
    return best.kind;
}

// Share out a cost. Return 0 if it seems beyond the payers.
static int share(Outlook* o, Cost c, const Payers* payers, Hand* paid) {
    const int* seats = payers->seats;
    int others = 0, me = o->me, count = payers->count;
    for (int i = 1; i < payers->sharing; i++) others += o->size[seats[i]];
    pay_symbols(o, &c, others / 4, paid);
    for (int left = c.cards + symbols_owed(&c); left--;) {
        int payer = -1, most = -99, card = c.cards ? cheapest(o) : 0;
        for (int i = 0; i < count && !(i == payers->sharing && payer >= 0); i++)
            if (i ? o->size[seats[i]] : card) {
                int s = seats[i], plenty = 3 * (o->size[s] - (s == o->bearer)) + (i ? -4 * i : 7 - worth(o, card));
                if (plenty > most) payer = s, most = plenty;
            }
        if (payer < 0) return 0;
        if (payer == me) put(paid, card);
        lose_card(o, payer);
    }
    if (c.card) {
        if (!holds(&o->hand, c.card)) return 0;
        spend(o, c.card), put(paid, c.card);
    }
    for (int kind = 0; kind < 3; kind++)
        if (c.tokens[kind] && !take_item(o, payers, kind, kind)) return 0;
    if (c.any_token && !take_item(o, payers, 0, 2)) return 0;
    if (count == 1) {
        if ((o->shields[me] -= c.shields) < 0) return 0;
    } else
        while (c.shields--)
            if (!take_item(o, payers, 3, 3)) return 0;
    o->position[me] += c.steps, o->rolls[me] += c.rolls;
    return 1;
}

static float value_if_met(Outlook o, int challenge, int s) {
    Choice rest = {.value = -1};
    met(&o, challenge, s);
    if (challenge != SAM_SAVES && challenge != REST) return judge(&o);
    consider_rest(&rest, &o);
    return rest.value;
}

static float value_if_unmet(Outlook o, int challenge) { return unmet(&o, challenge, o.me), judge(&o); }
