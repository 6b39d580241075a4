// The features of an outlook, and the network. Keep it in step with features.py and network.py.
#define LANES 32
#define MOST_FEATURES 160

// clang-format off
// Name, rows in all, and the length of each run of rows that stand for 0, 1, 2... of something.
#define TABLES(X) \
    X(PHASE, 25, 1) X(PLAYERS, 6, 1) X(MARKER, 56, 14) X(EVENT, 12, 1) X(RACE, 84, 14) X(SAURON, 16, 16) \
    X(RING_USED, 14, 14) X(FORESEEN, 4, 1) X(TILES_LEFT, 63, 7) X(ACTIVITIES, 13, 13) X(GANDALF, 5, 1) \
    X(HELD, 12, 1) X(HELD_SYMBOLS, 50, 10) X(FORFEITED, 1, 1) X(GAP, 64, 16) X(GAP_AFTER, 52, 13) X(NEEDS, 40, 1) \
    X(MISSING, 16, 1) X(RINGS, 4, 1) X(SPARE, 1, 1) X(SHIELDS, 13, 13) X(SIZE_IN_TURN, 50, 10) X(SIZE, 52, 13) \
    X(ROLE, 20, 1) X(ORDER, 25, 1) X(ACTIVE_GAP, 16, 8) X(BEARER_ORDER, 5, 1) X(ROLLS, 64, 8) X(ROLLS_SHORT, 2, 1) \
    X(CARD, 30, 1) X(SYMBOLS, 35, 7) X(COLOURS, 16, 1) X(UNSEEN, 7, 7) X(REACH, 30, 6) X(OWN_PHIAL, 1, 1) \
    X(READY, 108, 1) X(NO_WILD, 24, 1)
#define FIRST_ROW(name, rows, run) F_##name, LAST_##name = F_##name + rows - 1,
enum { TABLES(FIRST_ROW) ROWS };
// clang-format on

typedef float Row __attribute__((vector_size(4 * LANES)));
typedef float Part __attribute__((vector_size(LANES), may_alias));  // a quarter of a row, which fits a register
typedef struct {
    int16_t stage, count, rows[MOST_FEATURES];
} Features;
static Row weights[4][ROWS];
static const float BEND = 0.25f;

#define ADD(table, index) (f->rows[n++] = F_##table + (index))

static void features(const Outlook* o, Features* f) {
    int n = 0, main_line = MAIN[o->stage], along = o->markers[main_line], order = 0, my_order = 4;
    int mordor = o->stage == MORDOR, next_bearer = mordor ? -1 : heir(o);
    for (int i = 0; i < o->seats; i++) {
        int s = (o->active + i) % o->seats;
        if (!o->alive[s]) continue;
        const int8_t* t = o->tokens[s];
        int bearer = s == o->bearer, role = bearer + 2 * (s == next_bearer), gap = o->sauron - o->position[s];
        int lacks = (!t[0] && !mordor) + 2 * !t[1] + 4 * !t[2], size = o->size[s];
        int short_of = mordor ? !t[1] + !t[2] : missing(o, s);
        ADD(GAP, (bearer * 2 + (s == SAM)) * 16 + MIN(gap, 15));
        if (!mordor) ADD(GAP_AFTER, role * 13 + MIN(MAX(gap - short_of, 0), 12));
        ADD(NEEDS, order * 8 + (short_of ? lacks : 0));
        ADD(MISSING, (bearer * 2 + (s == MERRY)) * 4 + short_of);
        if (t[0]) ADD(RINGS, MIN(t[0], 3));
        if (t[1] > 1 || t[2] > 1) ADD(SPARE, 0);
        ADD(SHIELDS, MIN(o->shields[s], 12));
        ADD(SIZE_IN_TURN, order * 10 + MIN(size, 9));
        ADD(SIZE, (bearer * 2 + (s == FRODO)) * 13 + MIN(size, 12));
        int purse = (o->shields[s] >= 3) + (o->shields[s] >= 5);
        ADD(READY, ((o->events * 2 + bearer) * 3 + purse) * 3 + MIN(size / 2, 2));
        ADD(ROLE, s * 4 + role);
        ADD(ORDER, s * 5 + order);
        if (!order) ADD(ACTIVE_GAP, bearer * 8 + MIN(gap, 7));
        if (bearer) ADD(BEARER_ORDER, order);
        if (o->rolls[s]) {
            ADD(ROLLS, ((bearer * 2 + (s == SAM)) * 2 + (o->rolls[s] > 1)) * 8 + MIN(gap, 7));
            if (size < 2 - (s == SAM)) ADD(ROLLS_SHORT, bearer);
        }
        if (s == o->me) my_order = order;
        order++;
    }
    ADD(PHASE, o->phase * 5 + my_order);
    ADD(PLAYERS, order);
    for (int l = FIGHT; l <= FRIEND; l++)
        if (LENGTH[o->stage][l]) ADD(MARKER, (l - 1) * 14 + o->markers[l]);
    ADD(EVENT, o->events * 2 + o->due);
    ADD(RACE, o->events * 14 + along);
    ADD(SAURON, MIN(o->sauron, 15));
    if (o->ring_used) ADD(RING_USED, along);
    if (o->foreseen) ADD(FORESEEN, o->foreseen);
    for (int t = 1; t <= EYE_TILE; t++) ADD(TILES_LEFT, (t - 1) * 7 + o->tiles[t]);
    ADD(ACTIVITIES, o->tiles[FIGHT] + o->tiles[HIDE] + o->tiles[TRAVEL] + o->tiles[FRIEND]);
    for (int g = FORESIGHT; g <= PERSISTENCE; g++)
        if (!(o->gandalf >> g & 1)) ADD(GANDALF, g - 1);
    if (o->stage == HELMS_DEEP && !(o->unclaimed & 15ull << THEODEN)) ADD(FORFEITED, 0);

    int held[6] = {0}, own[6] = {0}, best[3] = {0}, colours[3] = {0};
    for (uint64_t rest = o->held; rest; rest &= rest - 1) {
        int card = __builtin_ctzll(rest);
        held[SYMBOL[card]] += COUNT[card];
        if (card == GOLLUM || card == EOWYN || card >= ATHELAS) ADD(HELD, card - GOLLUM);
    }
    for (int i = 0; i < o->hand.count; i++) {
        int card = o->hand.cards[i], symbol = symbol_of(card, o->me), colour = COLOUR[card];
        if (card == PHIAL) ADD(OWN_PHIAL, 0);
        if (!symbol) continue;
        ADD(CARD, ((symbol - 1) * 3 + COUNT[card] - 1) * 2 + colour - 1);
        own[symbol] += COUNT[card], colours[colour]++;
        if (symbol == WILD || symbol == main_line) best[colour] = MAX(best[colour], COUNT[card]);
    }
    for (int symbol = FIGHT; symbol <= WILD; symbol++) {
        ADD(HELD_SYMBOLS, (symbol - 1) * 10 + MIN(held[symbol], 9));
        ADD(SYMBOLS, (symbol - 1) * 7 + MIN(own[symbol], 6));
    }
    ADD(COLOURS, MIN(colours[WHITE], 3) * 4 + MIN(colours[GREY], 3));
    int moment = my_order ? HAVEN : o->phase;
    ADD(REACH, moment * 6 + best[WHITE] * (moment != AFTER_WHITE) + best[GREY] * (moment != AFTER_GREY));
    if (o->alive[o->me]) {
        ADD(UNSEEN, MIN(o->size[o->me] - o->hand.count, 6));
        if (!own[WILD]) ADD(NO_WILD, (o->events * 2 + (o->me == o->bearer)) * 2 + (o->shields[o->me] >= 3));
    }
    f->stage = o->stage, f->count = n;
}

// Lane 0 counts as it is. The size of each other lane is added or, in the upper half, taken away.
static float forward(const Features* f, Row* lanes) {
    Part a = {0}, b = {0}, c = {0}, d = {0}, *parts = (Part*)lanes;
    for (int i = 0; i < f->count; i++) {
        const Part* row = (Part*)&weights[f->stage][f->rows[i]];
        a += row[0], b += row[1], c += row[2], d += row[3];
    }
    parts[0] = a, parts[1] = b, parts[2] = c, parts[3] = d;
    const float* sum = (float*)lanes;
    float bent = -fabsf(sum[0]);
    for (int j = 0; j < LANES / 2; j++) bent += fabsf(sum[j]) - fabsf(sum[j + LANES / 2]);
    return 1 / (1 + expf(-sum[0] - BEND * bent));
}
