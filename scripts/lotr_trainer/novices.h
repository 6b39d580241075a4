// The stand-ins for people in practice games: a rusher and a hoarder, with habits drawn afresh for each game.

static struct {
    int scripted;  // or else the seat chooses as a bot does, though nobody counts on it
    int heals_within, keeps, pays_down_to, volunteers_beyond, heeds_hopes;
} habits[5];

static void draw_habits(int s, int person) {
    int hoards = !below(4);
    habits[s].scripted = person && below(6);
    habits[s].heals_within = 2 + below(3), habits[s].keeps = hoards ? 3 + below(3) : 1 + below(2);
    habits[s].pays_down_to = hoards ? 2 + below(3) : 0, habits[s].volunteers_beyond = 4 + below(5);
    habits[s].heeds_hopes = below(5);
}

static int gap(const Outlook* o, int s) { return o->sauron - o->position[s]; }

static float appeal(const Outlook* o, int line, int steps) {
    const char *ahead = LINES[o->stage][line] + o->markers[line], *kinds = "rhu", *kind;
    int distance = 0;
    for (int i = 0; ahead[i] && !distance && missing(o, o->me); i++)
        if ((kind = strchr(kinds, ahead[i])) && !o->tokens[o->me][kind - kinds]) distance = i + 1;
    if (!below(30)) return 20 * uniform();  // a whim
    return distance && distance <= steps ? 10 : line == MAIN[o->stage] ? steps : distance ? 0.5f : 0;
}

static Choice novice_move(const Outlook* o) {
    int me = o->me, first = o->phase == FIRST_CARD;
    if (first && o->position[me] && gap(o, me) <= habits[me].heals_within) return (Choice){.kind = HEAL};
    Choice best = {.kind = first ? DRAW : NOTHING};
    for (int i = 0; i < o->hand.count && o->hand.count > habits[me].keeps; i++) {
        int card = o->hand.cards[i], symbol = symbol_of(card, me);
        if (me != PIPPIN && o->phase == FIRST_CARD + COLOUR[card]) continue;
        OPEN_LINES (o, l)
            if (symbol == l || symbol == WILD)
                consider(&best, appeal(o, l, COUNT[card]) - 0.001f * worth(o, card), PLAY, card, l);
    }
    return best;
}

static Choice novice_rest(const Outlook* o) {
    return (Choice){.kind = o->position[o->me] && gap(o, o->me) <= habits[o->me].heals_within + 2 ? HEAL : DRAW};
}

static Choice novice_line(const Outlook* o, int by_ring) {
    Choice best = {.value = -1};
    OPEN_LINES (o, l) consider(&best, by_ring ? l == MAIN[o->stage] : appeal(o, l, 1), PLAY, 0, l);
    return best;
}

static int closest_to_sauron(const Outlook* o) {
    int closest = o->bearer;
    LIVING (o, s)
        if (gap(o, s) < gap(o, closest)) closest = s;
    return closest;
}

static int can_use_magic(const Outlook* o, Pause pause) {
    return o->gandalf >> MAGIC & 1 && o->due && pause.kind == QUIET && !(o->stage == MORDOR && o->events == 5);
}

// The pick that a novice makes, or `otherwise` if none of its favourites is left.
static Choice novice_gandalf(const Outlook* o, Pause pause, Choice otherwise) {
    int hurt = closest_to_sauron(o);
    if (can_use_magic(o, pause)) return (Choice){.kind = CALL, .what = MAGIC};
    if (o->gandalf >> HEALING & 1 && o->position[hurt]) return (Choice){.kind = CALL, .what = HEALING, .whom = hurt};
    return o->gandalf >> PERSISTENCE & 1 ? (Choice){.kind = CALL, .what = PERSISTENCE, .whom = o->active} : otherwise;
}

static int novice_wants(const Outlook* o, Pause pause, int card, int s) {
    switch (card) {
        case MITHRIL: return (s != SAM && (pause.face == 2 || pause.face == 3)) || gap(o, s) <= 1;
        case BELT:
        case ELESSAR: return gap(o, s) <= 3;
        case ATHELAS: return missing(o, s) + (s == MERRY) >= 2;
        case LEMBAS: return o->size[s] <= 2;
        case PHIAL: return o->events >= 4;
    }
    return 0;
}

static Choice novice_aid(const Outlook* o, Pause pause) {
    int me = o->me, own_turn = pause.kind == QUIET && o->phase == FIRST_CARD, hurt = closest_to_sauron(o);
    for (int i = 0; i < o->hand.count; i++)
        if (o->hand.cards[i] >= ATHELAS)
            LIVING (o, s)
                if (could_help(o, pause, o->hand.cards[i], s, 1) && novice_wants(o, pause, o->hand.cards[i], s))
                    return (Choice){0, YELLOW, o->hand.cards[i], s};
    int magic = can_use_magic(o, pause) && o->events >= 3 && o->events < 5;
    int healing = own_turn && o->gandalf >> HEALING & 1 && gap(o, hurt) <= 2 && o->position[hurt];
    if (o->shields[me] >= 5 && (magic || healing)) return (Choice){.kind = CALL};
    int near_the_end = o->events >= 2 && spaces_left(o, MAIN[o->stage]) <= 5;
    int ring = own_turn && pause.free && me == o->bearer && !o->ring_used && gap(o, me) > 3 && near_the_end;
    return (Choice){.kind = ring ? PUT_ON_RING : NOTHING};
}

// Whether a novice is willing to put something towards a cost.
static int novice_pays(const Outlook* o, int challenge, const Cost* cost) {
    int me = o->me;
    if (cost->steps || cost->rolls) return gap(o, me) > habits[me].volunteers_beyond;
    if (challenge == SAM_SAVES || challenge == REST) return o->size[me] <= 3 || gap(o, me) <= habits[me].heals_within + 2;
    return cost->shields || !(cost->cards + symbols_owed(cost)) || o->size[me] > habits[me].pays_down_to;
}
