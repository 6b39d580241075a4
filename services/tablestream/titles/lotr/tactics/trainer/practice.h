// Practice games. They follow the rules closely, but dice wait until a move or an event is otherwise over.
#include <setjmp.h>

#define MOST_STATES 1500
#define WATCHERS 2

static Outlook table;            // its `hand` and `me` are unused
static Hand hands[5], seen[5];   // `seen` leaves out the cards drawn since the seat last decided
static int8_t deck[60], discards[60], tiles[23];
static int deck_size, discard_count, tiles_turned, victory;
static float reward;
static jmp_buf game_over;
static struct { int seat, count; Features states[MOST_STATES]; } watchers[WATCHERS];

static void shuffle(int8_t *pile, int count) {
    for (; count > 1; count--) { int j = below(count), x = pile[j]; pile[j] = pile[count - 1], pile[count - 1] = x; }
}

static void end_game(int win) { victory = win, reward = win ? won(&table) : lost(&table), longjmp(game_over, 1); }

static int top_card(void) {
    if (!deck_size) memcpy(deck, discards, discard_count), deck_size = discard_count, discard_count = 0, shuffle(deck, deck_size);
    return deck_size ? deck[--deck_size] : 0;
}

static void give_up(int s, int card) {
    take(&hands[s], card), take(&seen[s], card), table.size[s]--, table.held &= ~BIT(card);
    if (card <= WHITE_WILD) discards[discard_count++] = card;
}

// Deal the cards that a change to `table` has promised: feature cards that were not in `held`, and then draws.
static void deal(uint64_t held) {
    for (uint64_t fresh = table.held & ~held; fresh; fresh &= fresh - 1)
        put(&hands[table.active], __builtin_ctzll(fresh)), put(&seen[table.active], __builtin_ctzll(fresh));
    LIVING(&table, s) while (hands[s].count < table.size[s]) {
        int card = hands[s].count < 24 ? top_card() : 0;
        if (card) put(&hands[s], card); else table.size[s]--;
    }
}
#define CHANGE(...) ({ uint64_t held = table.held; __VA_ARGS__; deal(held); })

static Outlook view(int s) { Outlook o = table; o.me = s, o.hand = seen[s] = hands[s]; return o; }

static void record(void) {
    if (finished(&table) || !noise) return;
    LIVING(&table, s) if (table.owes[s]) return;
    for (int w = 0; w < WATCHERS; w++) if (watchers[w].count < MOST_STATES) {
        Outlook o = table;
        o.me = watchers[w].seat, o.hand = seen[o.me];
        if (o.due && test_condition(&o)) return;
        if (o.phase == TURN_OVER || !o.alive[o.active]) o.active = next_living(&o, o.active), o.phase = TILE;
        features(&o, &watchers[w].states[watchers[w].count++]);
    }
}

static void drop_out(int s) {
    while (hands[s].count) give_up(s, hands[s].cards[0]);
    eliminate(&table, s);
    if (s == table.bearer) end_game(0);
    if (s == table.active) table.active = next_living(&table, s), table.phase = TILE;
}

static void meet_sauron(void) { LIVING(&table, s) if (table.position[s] >= table.sauron) drop_out(s); }
static int roll(int s);
static void resolve(void);

static void order_tiles(void) {
    static const char HARM[] = {0, 1, 1, 1, 1, 5, 4, 4, 2, 3};
    int8_t *top = tiles + tiles_turned, count = table.foreseen = MIN(3, 23 - tiles_turned);
    for (int pass = 0; pass < 2; pass++) for (int i = 0; i + 1 < count; i++)
        if (HARM[top[i]] > HARM[top[i + 1]]) { int x = top[i]; top[i] = top[i + 1], top[i + 1] = x; }
}

// Let one seat use one aid. Return whether it did.
static int use_aid(int s, Pause *pause, int wide) {
    Outlook o = view(s);
    Choice choice = choose_aid(&o, *pause, wide);
    if (choice.kind == YELLOW) {
        give_up(s, choice.what);
        if (choice.what != MIRUVOR) CHANGE(use_yellow(&table, pause, choice.what, choice.whom));
        else {
            o = view(choice.whom);
            int card = cheapest(&o);
            take(&hands[o.me], card), take(&seen[o.me], card), put(&hands[pause->seat], card);
            use_yellow(&table, pause, MIRUVOR, o.me);
        }
    } else if (choice.kind == CALL) {
        table.shields[s] -= 5, o = view(table.active), choice = choose_gandalf(&o, *pause);
        CHANGE(use_gandalf(&table, choice.what, choice.whom));
        if (choice.what == FORESIGHT) order_tiles();
        if (choice.what == GUIDANCE) resolve();
    } else if (choice.kind == PUT_ON_RING) {
        table.ring_used = 1, table.rolls[s]++;
        int steps = RING_STEPS[roll(s)];
        o = view(s), slip(&table, choose_line(&o, steps, 1).whom, steps);
    }
    return choice.kind;
}

static void window(Pause *pause, int wide) {
    int kind = pause->kind, due = table.due;
    LIVING(&table, s) while (table.alive[s] && use_aid(s, pause, wide)) {
        if (pause->kind != kind || table.due != due || (pause->free && finished(&table))) return;
        if (kind == QUIET) record();
    }
}

static void pay_debts(void) {
    LIVING(&table, s) if (table.owes[s]) {
        if (table.owes[s] > table.size[s]) window(&(Pause){SHORT, s}, 1);
        if (table.owes[s] > table.size[s]) drop_out(s);
        for (; table.owes[s]; table.owes[s]--) { Outlook o = view(s); give_up(s, cheapest(&o)); }
    }
}

static int roll(int s) {
    Pause pause = {BEFORE_ROLL, s};
    if (table.held & BIT(BELT)) window(&pause, 0);
    if (pause.kind == QUIET) return 0;
    table.rolls[s]--, pause = (Pause){AFTER_ROLL, s, below(6)};
    Outlook after = table;
    int fatal = 0;
    suffer(&after, s, pause.face);
    LIVING(&after, t) fatal |= after.position[t] >= after.sauron;
    if (pause.face && (fatal || table.held & BIT(MITHRIL))) window(&pause, fatal);
    if (pause.kind == AFTER_ROLL) suffer(&table, s, pause.face);
    meet_sauron(), pay_debts();
    return pause.face;
}

static void resolve(void) {
    meet_sauron(), pay_debts();
    LIVING(&table, s) while (table.rolls[s]) record(), roll(s);
}

static void rest(int s) {
    Outlook o = view(s);
    Choice choice = {-1};
    consider_rest(&choice, &o);
    CHANGE(choice.kind == DRAW ? (void)(table.size[s] += 2) : heal(&table, s, 1));
}

static int clockwise(int *seats) {
    int count = 0;
    for (int i = 0; i < table.seats; i++) if (table.alive[(table.active + i) % table.seats]) seats[count++] = (table.active + i) % table.seats;
    return count;
}

static void hand_in(const Outlook *plan, const Hand *paid) {
    int s = plan->me;
    for (int i = 0; i < paid->count; i++) give_up(s, paid->cards[i]);
    table.shields[s] = plan->shields[s], table.position[s] = plan->position[s], table.rolls[s] = plan->rolls[s];
    memcpy(table.tokens[s], plan->tokens[s], 3);
}

// Ask one seat for the whole cost. It leaves a cost in steps or shields to any of `later` who would miss it less.
static int ask(int s, int challenge, Cost cost, const int *later, int count) {
    Outlook o = view(s), plan = o;
    Hand paid = {0};
    if (!share(&plan, cost, &s, 1, &paid)) return 0;
    float mine = value_if_met(plan, challenge, s);
    if (mine < value_if_unmet(o, challenge)) return 0;
    for (int i = 0; i < count && (cost.steps || cost.shields); i++) if (o.shields[later[i]] >= cost.shields) {
        Outlook p = o;
        p.shields[later[i]] -= cost.shields, p.position[later[i]] += cost.steps;
        if (value_if_met(p, challenge, later[i]) > shift(mine, 0.02f)) return 0;
    }
    hand_in(&plan, &paid), CHANGE(met(&table, challenge, s));
    if (challenge == SAM_SAVES || challenge == REST) rest(s);
    return 1;
}

static void ask_seat(int s, int challenge, Cost cost) { if (!ask(s, challenge, cost, NULL, 0)) unmet(&table, challenge, s); }

static void ask_each(int challenge, Cost cost) {
    int seats[5], count = clockwise(seats);
    for (int i = 0; i < count; i++) ask_seat(seats[i], challenge, cost);
}

static void ask_one(int challenge, Cost cost) {
    int seats[5], count = clockwise(seats);
    for (int i = 0; i < count; i++) if (ask(seats[i], challenge, cost, seats + i + 1, count - i - 1)) return;
    unmet(&table, challenge, table.active);
}

static void ask_group(int challenge, Cost cost) {
    int seats[5], count = clockwise(seats), discarded = discard_count;
    Outlook before = table;
    Hand old[5];
    memcpy(old, hands, sizeof old);
    for (int i = 0; i < count; i++) {
        int s = seats[i];
        Outlook o = view(s), plan = o, refusal = before;
        Hand paid = {0}, unused = {0};
        refusal.me = s, refusal.hand = o.hand;
        if (!share(&plan, cost, seats + i, count - i, &paid)) continue;
        if (value_if_met(plan, challenge, s) < value_if_unmet(refusal, challenge)) continue;
        o.hand = paid, pay_symbols(&o, &cost, 0, &unused);
        if (cost.cards) cost.cards -= paid.count;
        cost.shields -= table.shields[s] - plan.shields[s];
        for (int kind = 0; kind < 3; kind++) if (plan.tokens[s][kind] < table.tokens[s][kind]) cost.tokens[kind] = cost.any_token = 0;
        hand_in(&plan, &paid);
        if (!memcmp(&cost, &(Cost){0}, sizeof cost)) { CHANGE(met(&table, challenge, s)); return; }
    }
    table = before, discard_count = discarded, memcpy(hands, old, sizeof old), memcpy(seen, old, sizeof old);
    unmet(&table, challenge, table.active);
}

static Cost turned_up(int count) {
    Cost cost = {0};
    int card = top_card();
    if (card) discards[discard_count++] = card;
    cost.symbols[card ? SYMBOL[card] : WILD] = count;
    return cost;
}

static void happen(void) {
    int tested, c = 6 * table.stage + table.events + 1;
    CHANGE(tested = test_condition(&table));
    if (tested) return;
    table.events++, table.due = 0;
    switch (c) {
    case SPEAK_FRIEND: ask_group(c, (Cost){.symbols[FRIEND] = 1, .symbols[WILD] = 1}); break;
    case WATCHER: ask_each(c, (Cost){.symbols[HIDE] = 1}); break;
    case STONE: case ORTHANC: ask_seat(table.active, c, turned_up(2)); break;
    case ORCS_ATTACK: ask_group(c, (Cost){.symbols[FIGHT] = 5}); break;
    case FLY: ask_one(c, (Cost){.steps = 3}); break;
    case WORMTONGUE: ask_one(c, (Cost){.symbols[FIGHT] = 1, .symbols[FRIEND] = 1}); break;
    case STORM: ask_group(c, (Cost){.tokens = {1, 1, 1}}); break;
    case MEET_GOLLUM: ask_group(c, (Cost){.shields = 7}); break;
    case FACES: ask_each(c, (Cost){.symbols[WILD] = 1}); break;
    case POOL: ask_one(c, (Cost){.shields = 5}); break;
    case SEARCH: ask_seat(table.bearer, c, turned_up(3)); break;
    case SHELOB_APPEARS: ask_seat(table.active, c, (Cost){.rolls = 2}); break;
    case SHELOB_ATTACKS: ask_group(c, (Cost){.symbols[FIGHT] = 7}); break;
    case SAM_SAVES: ask_each(c, (Cost){.shields = 3}); break;
    case NAZGUL: ask_one(c, (Cost){.card = EOWYN}); break;
    case PELENNOR: ask_each(c, (Cost){.tokens[1] = 1}); break;
    case MOUTH: ask_each(c, (Cost){.tokens[2] = 1}); break;
    case SURROUNDED: ask_group(c, (Cost){.cards = 7});
    }
}

static void priced_sundial(int challenge, Cost cost) {
    LIVING(&table, s) if (holds(&hands[s], STAFF)) {
        int seats[5] = {s}, count = 1;
        LIVING(&table, t) if (t != s) seats[count++] = t;
        Outlook o = view(s), plan = o;
        float without = value_if_unmet(o, challenge);
        if (share(&plan, cost, seats, count, &(Hand){0})) without = fmaxf(without, judge(&plan));
        spend(&o, STAFF);
        if (judge(&o) > without) return give_up(s, STAFF);
    }
    ask_group(challenge, cost);
}

static void turn_up_tile(void) {
    int tile = tiles[tiles_turned++];
    table.tiles[tile]--, table.foreseen -= table.foreseen > 0;
    if (tile <= FRIEND) {
        table.phase = FIRST_CARD;
        Outlook o = view(table.active);
        CHANGE(advance(&table, spaces_left(&table, tile) ? tile : choose_line(&o, 1, 0).whom, 1));
    }
    if (tile == SUNDIAL) table.due = 1;
    if (tile == SUNDIAL_CARDS) priced_sundial(PAY_CARDS, (Cost){.cards = 3});
    if (tile == SUNDIAL_ITEMS) priced_sundial(PAY_ITEMS, (Cost){.cards = 1, .any_token = 1, .shields = 1});
    if (tile == EYE_TILE) ask_one(EYE, (Cost){.steps = 2});
    if (tile == RING_TILE) window(&(Pause){RING_HARM, .free = 1}, 1), table.position[table.bearer] += !finished(&table);
    resolve();
    for (int free = 1; table.due && !finished(&table); free = 0) {
        record(), window(&(Pause){QUIET, .free = free}, 1);
        if (table.due && !finished(&table)) happen(), resolve();
    }
}

static void play_scenario(void) {
    int count = tiles_turned = 0;
    for (int tile = 1; tile <= EYE_TILE; tile++) for (int i = 0; i < table.tiles[tile]; i++) tiles[count++] = tile;
    shuffle(tiles, count);
    while (!finished(&table)) {
        if (table.phase == TURN_OVER) table.active = next_living(&table, table.active), table.phase = TILE;
        int s = table.active;
        record();
        if (use_aid(s, &(Pause){QUIET, .free = tiles_turned > 0}, 1)) continue;
        if (table.phase == TILE) { turn_up_tile(); continue; }
        Outlook o = view(s);
        Choice move = choose_move(&o);
        if (move.kind == PLAY) {
            give_up(s, move.what), table.rolls[s] += move.what == GOLLUM;
            CHANGE(advance(&table, move.whom, COUNT[move.what]));
        }
        if (move.kind == DRAW) CHANGE(table.size[s] += 2);
        if (move.kind == HEAL) heal(&table, s, 1);
        table.phase = move.kind == PLAY && table.phase == FIRST_CARD ? FIRST_CARD + COLOUR[move.what] : TURN_OVER;
        resolve();
    }
    table.due = 0;
}

static void deal_gifts(int first, int first_yellow) {
    int8_t cards[12];
    int seats[5], count = clockwise(seats);
    record();
    for (int i = 0; i < 12; i++) cards[i] = i < 8 ? first + i : first_yellow + i - 8, table.held |= BIT(cards[i]);
    shuffle(cards, 12);
    for (int i = 0; i < MIN(12, 4 * count); i++) put(&hands[seats[i % count]], cards[i]), table.size[seats[i % count]]++;
    table.phase = TILE;
}

// A white card is a Wild to Frodo, and anybody else may be short of the Friend that leaving Rivendell costs.
static void hold_council(void) {
    LIVING(&table, s) {
        Outlook o = view(s);
        int left = next_living(&table, s), friends = 0, card = 0;
        for (int i = 0; i < o.hand.count; i++) friends += symbol_of(o.hand.cards[i], s) == FRIEND;
        if (left == FRODO) {
            for (int white = FIGHT; white <= FRIEND; white++) if (holds(&o.hand, white) && (white != FRIEND || friends > 1)) card = white;
        } else if (friends > (s != FRODO)) card = holds(&o.hand, 8) ? 8 : FRIEND;
        if (card) take(&hands[s], card), take(&seen[s], card), table.size[s]--, put(&hands[left], card), table.size[left]++;
    }
}

static void play_game(int seats, int sauron) {
    table = (Outlook){.unclaimed = 3ull << BOOK | 511ull << THEODEN, .seats = seats, .me = -1, .sauron = sauron, .gandalf = 62,
                      .tiles = {0, 3, 3, 3, 3, 6, 1, 1, 2, 1}};
    memset(hands, 0, sizeof hands), memset(seen, 0, sizeof seen), deck_size = discard_count = 0;
    for (int card = 1; card <= WHITE_WILD; card++) for (int i = card <= 4 ? 7 : card <= 8 ? 5 : 12; i--;) discards[discard_count++] = card;
    for (int s = 0; s < seats; s++) table.alive[s] = 1, table.size[s] = 6;
    for (int w = 0, first = below(seats); w < WATCHERS; w++) watchers[w].seat = (first + w * (seats / 2)) % seats, watchers[w].count = 0;
    if (setjmp(game_over)) return;
    deal(0), ask_one(BAG_END, (Cost){.symbols[HIDE] = 2});
    deal_gifts(10, ATHELAS), hold_council(), ask_each(RIVENDELL, (Cost){.symbols[FRIEND] = 1}), resolve();
    for (play_scenario(); table.stage != MORDOR; play_scenario()) {
        Pause check = {BEFORE_CHECK, -1};
        window(&check, 1), check_tokens(&table, check.seat), meet_sauron(), CHANGE(pass_ring(&table));
        if (table.phase != HAVEN) continue;
        deal_gifts(20, BELT), ask_each(REST, (Cost){.shields = 2}), ask_each(LOTHLORIEN, (Cost){.symbols[WILD] = 1}), resolve();
    }
    float failure = 1;
    LIVING(&table, s) failure *= fatal_odds(&table, s);
    end_game(uniform() >= failure);
}
