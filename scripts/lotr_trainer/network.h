// The features of an outlook, and the network. Keep it in step with features.py and network.py.
#define LANES 64
#define NETWORKS 8  // one for each scenario among bots, and then one for each beside people
#define MOST_FEATURES 190

// clang-format off
// Name, rows in all, and the length of each run of rows that stand for 0, 1, 2... of something.
#define TABLES(X) \
    X(PHASE, 25, 1) X(PLAYERS, 6, 1) X(MARKER, 56, 14) X(EVENT, 12, 1) X(RACE, 336, 14) X(SAURON, 16, 16) \
    X(RING_USED, 14, 14) X(FORESEEN, 4, 1) X(TILES_LEFT, 63, 7) X(ACTIVITIES, 13, 13) X(GANDALF, 5, 1) \
    X(HELD, 12, 1) X(HELD_SYMBOLS, 50, 10) X(FORFEITED, 1, 1) X(GAP, 64, 16) X(GAP_AFTER, 52, 13) X(NEEDS, 40, 1) \
    X(MISSING, 16, 1) X(RINGS, 4, 1) X(SPARE, 1, 1) X(SHIELDS, 13, 13) X(SIZE_IN_TURN, 50, 10) X(SIZE, 52, 13) \
    X(ROLE, 20, 1) X(ORDER, 25, 1) X(ACTIVE_GAP, 16, 8) X(BEARER_ORDER, 5, 1) X(ROLLS, 64, 8) X(ROLLS_SHORT, 2, 1) \
    X(CARD, 30, 1) X(SYMBOLS, 35, 7) X(COLOURS, 16, 1) X(UNSEEN, 7, 7) X(REACH, 30, 6) X(OWN_PHIAL, 1, 1) \
    X(READY, 108, 1) X(NO_WILD, 24, 1) X(RISK, 256, 8) X(CLOSEST, 16, 8) X(SUPPLY, 72, 6) X(STRIDE, 168, 1) \
    X(PERSON_ROLE, 20, 1) X(PERSON_SEAT, 10, 1) X(PERSON_GAP, 20, 10) X(PERSON_MISSING, 32, 1) X(PERSON_SIZE, 10, 10) \
    X(PERSON_SHIELDS, 8, 8) X(HARD, 2, 1)
#define FIRST_ROW(name, rows, run) F_##name, LAST_##name = F_##name + rows - 1,
enum { TABLES(FIRST_ROW) ROWS };
// clang-format on

typedef float Row __attribute__((vector_size(4 * LANES)));
typedef float Part __attribute__((vector_size(LANES), may_alias));  // a quarter of a row, which fits a register
typedef struct {
    int16_t network, count, rows[MOST_FEATURES];
} Features;
static Row weights[NETWORKS][ROWS];
static const float BEND = 0.25f;

// Most of a position is as it was in the one before, so the sums of whole groups of rows are remembered.
static struct {
    Row sum;
    uint64_t key;
} remembered[256];
static uint64_t weights_version = 1;

static void add_rows(Row* sum, const Row* rows, const Features* f, int first, int last) {
    Part *parts = (Part*)sum, a = parts[0], b = parts[1], c = parts[2], d = parts[3];
    for (int i = first; i < last; i++) {
        const Part* row = (Part*)&rows[f->rows[i]];
        a += row[0], b += row[1], c += row[2], d += row[3];
    }
    parts[0] = a, parts[1] = b, parts[2] = c, parts[3] = d;
}

static uint64_t mix(uint64_t hash, uint64_t more) { return hash = (hash ^ more) * 0x9e3779b97f4a7c15, hash ^ hash >> 29; }

static int recall(Row* sum, uint64_t key) {
    if (remembered[key >> 56].key != key) return 0;
    for (int part = 0; part < 4; part++) ((Part*)sum)[part] += ((Part*)&remembered[key >> 56].sum)[part];
    return 1;
}

static int remember(Row* sum, uint64_t key, const Features* f, int first, int last) {
    remembered[key >> 56].key = key, remembered[key >> 56].sum = (Row){0};
    add_rows(&remembered[key >> 56].sum, weights[f->network], f, first, last), recall(sum, key);
    return first;
}

// With a `sum`, the rows of the block that follows go into that and not into the list. `facts` must decide them all.
#define CACHED(facts)                                                                                           \
    for (uint64_t key = mix(mix(salt + __LINE__, 0), facts), first = n, due = !(sum && recall(sum, key)); due; \
         due = 0, n = sum ? remember(sum, key, f, first, n) : n)
#define ADD(table, index) (f->rows[n++] = F_##table + (index))

// How far off the next life token of a kind is: 1, 2, 3 for more, or 0 if there is none left.
static int token_distance(const Outlook* o, int kind) {
    static const int8_t LINE[4][3] = {{HIDE, HIDE, TRAVEL}, {FRIEND, TRAVEL, TRAVEL}, {HIDE, HIDE, TRAVEL}, {0, FIGHT, HIDE}};
    int line = LINE[o->stage][kind];
    const char* ahead = LINES[o->stage][line] + o->markers[line];
    for (int i = 0; ahead[i]; i++)
        if (ahead[i] == "rhu"[kind]) return MIN(i + 1, 3);
    return 0;
}

static inline __attribute__((always_inline)) void gather(const Outlook* o, Features* f, Row* sum) {
    int n = 0, main_line = MAIN[o->stage], along = o->markers[main_line], order = 0, my_order = 4;
    int mordor = o->stage == MORDOR, next_bearer = mordor ? -1 : heir(o), closest = 7, lacking[3] = {0};
    int progress = MAX(along * 4 / LENGTH[o->stage][main_line], o->events * 2 / 3);
    f->network = o->stage + (company(o) ? 4 : 0);
    uint64_t salt = (weights_version * NETWORKS + f->network) << 16;
    for (int i = 0, s = o->active; i < o->seats; i++, s = s + 1 < o->seats ? s + 1 : 0) {
        if (!o->alive[s]) continue;
        const int8_t* t = o->tokens[s];
        int bearer = s == o->bearer, role = bearer + 2 * (s == next_bearer), gap = o->sauron - o->position[s];
        int short_of = mordor ? !t[1] + !t[2] : missing(o, s), size = o->size[s], person = company(o) >> s & 1;
        int lacks = short_of ? (!t[0] && !mordor) + 2 * !t[1] + 4 * !t[2] : 0, spare = t[1] > 1 || t[2] > 1;
        uint64_t place = s | order << 3 | role << 6 | person << 8 | progress << 9 | o->events << 11 | gap << 14;
        uint64_t goods = t[0] | lacks << 4 | short_of << 7 | spare << 9 | size << 10 | o->shields[s] << 16;
        CACHED (place | o->rolls[s] << 20 | goods << 32) {
            int urgency = (bearer * 4 + progress) * 4 + short_of, purse = (o->shields[s] >= 3) + (o->shields[s] >= 5);
            ADD(GAP, (bearer * 2 + (s == SAM)) * 16 + MIN(gap, 15));
            if (!mordor) ADD(GAP_AFTER, role * 13 + MIN(MAX(gap - short_of, 0), 12));
            ADD(RISK, urgency * 8 + MIN(gap, 7));
            ADD(NEEDS, order * 8 + lacks);
            ADD(MISSING, (bearer * 2 + (s == MERRY)) * 4 + short_of);
            if (t[0]) ADD(RINGS, MIN(t[0], 3));
            if (spare) ADD(SPARE, 0);
            ADD(SHIELDS, MIN(o->shields[s], 12));
            ADD(SIZE_IN_TURN, order * 10 + MIN(size, 9));
            ADD(SIZE, (bearer * 2 + (s == FRODO)) * 13 + MIN(size, 12));
            ADD(READY, ((o->events * 2 + bearer) * 3 + purse) * 3 + MIN(size / 2, 2));
            ADD(ROLE, s * 4 + role);
            ADD(ORDER, s * 5 + order);
            if (!order) ADD(ACTIVE_GAP, bearer * 8 + MIN(gap, 7));
            if (bearer) ADD(BEARER_ORDER, order);
            if (o->rolls[s]) {
                ADD(ROLLS, ((bearer * 2 + (s == SAM)) * 2 + (o->rolls[s] > 1)) * 8 + MIN(gap, 7));
                if (size < 2 - (s == SAM)) ADD(ROLLS_SHORT, bearer);
            }
            if (person) {
                ADD(PERSON_ROLE, order * 4 + role), ADD(PERSON_SEAT, s * 2 + bearer);
                ADD(PERSON_GAP, bearer * 10 + MIN(gap, 9)), ADD(PERSON_MISSING, urgency);
                ADD(PERSON_SIZE, MIN(size, 9)), ADD(PERSON_SHIELDS, MIN(o->shields[s], 7));
            }
        }
        closest = MIN(closest, MAX(gap - short_of, 0));
        for (int kind = 0; kind < 3; kind++) lacking[kind] += lacks >> kind & 1;
        if (s == o->me) my_order = order;
        order++;
    }
    ADD(PHASE, o->phase * 5 + my_order);
    ADD(CLOSEST, (order < o->seats) * 8 + closest);
    for (int kind = mordor; kind < 3; kind++) ADD(SUPPLY, (kind * 4 + token_distance(o, kind)) * 6 + lacking[kind]);
    if (o->hard) ADD(HARD, order < o->seats);
    if (o->ring_used) ADD(RING_USED, along);
    if (o->foreseen) ADD(FORESEEN, o->foreseen);
    if (o->stage == HELMS_DEEP && !(o->unclaimed & 15ull << THEODEN)) ADD(FORFEITED, 0);
    uint64_t tiles_left;
    memcpy(&tiles_left, o->tiles + 1, sizeof tiles_left);
    CACHED (mix(tiles_left, 0) + (o->tiles[EYE_TILE] | order << 1 | o->events << 4 | o->due << 7 | o->sauron << 8)) {
        ADD(PLAYERS, order), ADD(EVENT, o->events * 2 + o->due), ADD(SAURON, MIN(o->sauron, 15));
        for (int t = 1; t <= EYE_TILE; t++) ADD(TILES_LEFT, (t - 1) * 7 + o->tiles[t]);
        ADD(ACTIVITIES, o->tiles[FIGHT] + o->tiles[HIDE] + o->tiles[TRAVEL] + o->tiles[FRIEND]);
    }
    CACHED (o->held | o->gandalf) {
        int held[6] = {0};
        for (int g = FORESIGHT; g <= PERSISTENCE; g++)
            if (!(o->gandalf >> g & 1)) ADD(GANDALF, g - 1);
        for (uint64_t rest = o->held; rest; rest &= rest - 1) {
            int card = __builtin_ctzll(rest);
            held[SYMBOL[card]] += COUNT[card];
            if (card == GOLLUM || card == EOWYN || card >= ATHELAS) ADD(HELD, card - GOLLUM);
        }
        for (int symbol = FIGHT; symbol <= WILD; symbol++) ADD(HELD_SYMBOLS, (symbol - 1) * 10 + MIN(held[symbol], 9));
    }

    int moment = my_order ? HAVEN : o->phase, barred = o->me == PIPPIN ? 0 : moment - FIRST_CARD;
    uint64_t cards = moment * 2 + (o->me == FRODO), symbols = 0, singles = 0, doubles = 0;
    for (int i = 0; i < o->hand.count; i++) {
        int card = o->hand.cards[i], symbol = 1 << symbol_of(card, o->me), playable = COLOUR[card] != barred;
        cards = (cards << 7 | cards >> 57) + card * 0x9e3779b97f4a7c15;
        symbols |= symbol, singles |= playable * symbol, doubles |= (playable & (COUNT[card] > 1)) * symbol;
    }
    CACHED (cards) {
        int own[6] = {0}, best[3] = {0}, colours[3] = {0};
        for (int i = 0; i < o->hand.count; i++) {
            int card = o->hand.cards[i], symbol = symbol_of(card, o->me), colour = COLOUR[card];
            if (card == PHIAL) ADD(OWN_PHIAL, 0);
            if (!symbol) continue;
            ADD(CARD, ((symbol - 1) * 3 + COUNT[card] - 1) * 2 + colour - 1);
            own[symbol] += COUNT[card], colours[colour]++;
            if (symbol == WILD || symbol == main_line) best[colour] = MAX(best[colour], COUNT[card]);
        }
        for (int symbol = FIGHT; symbol <= WILD; symbol++) ADD(SYMBOLS, (symbol - 1) * 7 + MIN(own[symbol], 6));
        ADD(COLOURS, MIN(colours[WHITE], 3) * 4 + MIN(colours[GREY], 3));
        ADD(REACH, moment * 6 + best[WHITE] * (moment != AFTER_WHITE) + best[GREY] * (moment != AFTER_GREY));
    }
    for (int l = FIGHT; l <= FRIEND; l++)
        if (LENGTH[o->stage][l]) {
            int space = (l - 1) * 14 + o->markers[l], fitting = 1 << l | 1 << WILD;
            ADD(MARKER, space), ADD(RACE, o->events * 56 + space);
            ADD(STRIDE, space * 3 + !!(singles & fitting) + !!(doubles & fitting));
        }
    if (o->alive[o->me]) {
        ADD(UNSEEN, MIN(o->size[o->me] - o->hand.count, 6));
        if (!(symbols >> WILD)) ADD(NO_WILD, (o->events * 2 + (o->me == o->bearer)) * 2 + (o->shields[o->me] >= 3));
    }
    f->count = n;
}

static void features(const Outlook* o, Features* f) { gather(o, f, NULL); }

// Lane 0 counts as it is. The size of each other lane is added or, in the upper half, taken away.
static float chance(const Row* lanes) {
    const float* sum = (float*)lanes;
    float bent = -fabsf(sum[0]);
    for (int j = 0; j < LANES / 2; j++) bent += fabsf(sum[j]) - fabsf(sum[j + LANES / 2]);
    return 1 / (1 + expf(-sum[0] - BEND * bent));
}

static float estimate(const Outlook* o) {
    Features f;
    Row lanes = {0};
    gather(o, &f, &lanes), add_rows(&lanes, weights[f.network], &f, 0, f.count);
    return chance(&lanes);
}
