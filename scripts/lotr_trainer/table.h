// The table of a practice game, with its secrets, windows and rolls.
#include <setjmp.h>

#define MOST_STATES 1500
#define WATCHERS 2

static Outlook table;           // its `hand` and `me` are unused
static Hand hands[5], seen[5];  // `seen` leaves out the cards drawn since the seat last decided
static int8_t deck[60], discards[60], tiles[23];
static int deck_size, discard_count, tiles_turned, victory;
static float reward;
static jmp_buf game_over;
static struct {
    int seat, count;
    Features states[MOST_STATES];
    float stakes[MOST_STATES];
} watchers[WATCHERS];

static void shuffle(int8_t* pile, int count) {
    for (; count > 1; count--) {
        int j = below(count), x = pile[j];
        pile[j] = pile[count - 1], pile[count - 1] = x;
    }
}

static void end_game(int win) { victory = win, reward = win ? at_stake(&table) : lost(&table), longjmp(game_over, 1); }

static int top_card(void) {
    if (!deck_size)
        memcpy(deck, discards, discard_count), deck_size = discard_count, discard_count = 0, shuffle(deck, deck_size);
    return deck_size ? deck[--deck_size] : 0;
}

static void give_up(int s, int card) {
    take(&hands[s], card), take(&seen[s], card), table.size[s]--, table.held &= ~BIT(card);
    if (card <= WHITE_WILD) discards[discard_count++] = card;
}

static void hand_in(const Outlook* plan, const Hand* paid) {
    int s = plan->me;
    for (int i = 0; i < paid->count; i++) give_up(s, paid->cards[i]);
    table.shields[s] = plan->shields[s], table.position[s] = plan->position[s], table.rolls[s] = plan->rolls[s];
    memcpy(table.tokens[s], plan->tokens[s], 3);
}

static void hand_over(int from, int to, int card) {
    take(&hands[from], card), take(&seen[from], card), put(&hands[to], card);
}

// Deal the cards that a change to `table` has promised: feature cards that were not in `held`, and then draws.
static void deal(uint64_t held) {
    for (uint64_t fresh = table.held & ~held; fresh; fresh &= fresh - 1)
        put(&hands[table.active], __builtin_ctzll(fresh)), put(&seen[table.active], __builtin_ctzll(fresh));
    LIVING (&table, s)
        while (hands[s].count < table.size[s]) {
            int card = hands[s].count < 24 ? top_card() : 0;
            if (card)
                put(&hands[s], card);
            else
                table.size[s]--;
        }
}
#define CHANGE(...)                 \
    ({                              \
        uint64_t held = table.held; \
        __VA_ARGS__;                \
        deal(held);                 \
    })

static Outlook view(int s) {
    Outlook o = table;
    o.me = s, o.hand = seen[s] = hands[s];
    return o;
}

static void record(void) {
    if (finished(&table) || !noise) return;
    LIVING (&table, s)
        if (table.owes[s]) return;
    for (int w = 0; w < WATCHERS; w++)
        if (watchers[w].count < MOST_STATES) {
            Outlook o = table;
            o.me = watchers[w].seat, o.hand = seen[o.me];
            if (o.due && test_condition(&o)) return;
            if (o.phase == TURN_OVER || !o.alive[o.active]) o.active = next_living(&o, o.active), o.phase = TILE;
            watchers[w].stakes[watchers[w].count] = at_stake(&o);
            features(&o, &watchers[w].states[watchers[w].count++]);
        }
}

static void drop_out(int s) {
    while (hands[s].count) give_up(s, hands[s].cards[0]);
    eliminate(&table, s);
    if (s == table.bearer) end_game(0);
    if (s == table.active) table.active = next_living(&table, s), table.phase = TILE;
}

static void meet_sauron(void) {
    LIVING (&table, s)
        if (table.position[s] >= table.sauron) drop_out(s);
}
static int roll(int s);
static void resolve(void);

static void order_tiles(void) {
    static const char HARM[] = {0, 1, 1, 1, 1, 5, 4, 4, 2, 3};
    int8_t *top = tiles + tiles_turned, count = table.foreseen = MIN(3, 23 - tiles_turned);
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i + 1 < count; i++)
            if (HARM[top[i]] > HARM[top[i + 1]]) {
                int x = top[i];
                top[i] = top[i + 1], top[i + 1] = x;
            }
}

static int pick_line(int s, int steps, int by_ring) {
    Outlook o = view(s);
    return (habits[s].scripted ? novice_line(&o, by_ring) : choose_line(&o, steps, by_ring)).whom;
}

// Let one seat use one aid. Return whether it did.
static int use_aid(int s, Pause* pause, int wide) {
    Outlook o = view(s);
    Choice choice = habits[s].scripted ? novice_aid(&o, *pause) : choose_aid(&o, *pause, wide);
    if (choice.kind == YELLOW) {
        give_up(s, choice.what);
        if (choice.what != MIRUVOR)
            CHANGE(use_yellow(&table, pause, choice.what, choice.whom));
        else {
            o = view(choice.whom);
            hand_over(o.me, pause->seat, cheapest(&o));
            use_yellow(&table, pause, MIRUVOR, o.me);
        }
    } else if (choice.kind == CALL) {
        // The caller says what it hopes for, and only a novice may pick something else.
        table.shields[s] -= 5, o = view(s), choice = choose_gandalf(&o, *pause);
        if (habits[s].scripted || (habits[table.active].scripted && !habits[table.active].heeds_hopes))
            choice = novice_gandalf(&o, *pause, choice);
        CHANGE(use_gandalf(&table, choice.what, choice.whom));
        if (choice.what == FORESIGHT) order_tiles();
        if (choice.what == GUIDANCE) resolve();
    } else if (choice.kind == PUT_ON_RING) {
        table.ring_used = 1, table.rolls[s]++;
        int steps = RING_STEPS[roll(s)];
        slip(&table, pick_line(s, steps, 1), steps);
    }
    return choice.kind;
}

// Whether the rolls and discards that are due could put a hobbit out, with the worst of luck.
static int dangerous(const Outlook* o) {
    int all_rolls = 0;
    LIVING (o, s) all_rolls += o->rolls[s];
    LIVING (o, s) {
        int rolls = o->rolls[s], steps = rolls * (s == SAM ? 1 : 3) + all_rolls - rolls;
        if (gap(o, s) <= steps || o->size[s] < o->owes[s] + rolls * (s == SAM ? 1 : 2)) return 1;
    }
    return 0;
}

static int holds_the_windows_card(int s, Pause pause) {
    static const char CARD[] = {[BEFORE_ROLL] = BELT, [AFTER_ROLL] = MITHRIL, [BEFORE_CHECK] = ATHELAS, [SHORT] = 0};
    return pause.kind == QUIET ? table.shields[s] >= 5 && can_use_magic(&table, pause) : holds(&hands[s], CARD[pause.kind]);
}

// Ask as the default setting does: everybody if the harm is `deadly`, and otherwise who holds the window's own card.
static void window(Pause* pause, int deadly) {
    int kind = pause->kind, due = table.due, wide = kind != BEFORE_ROLL && (deadly || kind != AFTER_ROLL);
    LIVING (&table, s)
        for (int asked = deadly || holds_the_windows_card(s, *pause); asked && table.alive[s] && use_aid(s, pause, wide);) {
            if (pause->kind != kind || table.due != due || (pause->free && finished(&table))) return;
            if (kind == QUIET) record();
        }
}

static void pay_debts(void) {
    LIVING (&table, s)
        if (table.owes[s]) {
            if (table.owes[s] > table.size[s]) window(&(Pause){.kind = SHORT, .seat = s}, 1);
            if (table.owes[s] > table.size[s]) drop_out(s);
            for (; table.owes[s]; table.owes[s]--) {
                Outlook o = view(s);
                give_up(s, cheapest(&o));
            }
        }
}

static int roll(int s) {
    Pause pause = {.kind = BEFORE_ROLL, .seat = s};
    if (table.held & BIT(BELT)) window(&pause, 0);
    if (pause.kind == QUIET) return 0;
    table.rolls[s]--, pause = (Pause){.kind = AFTER_ROLL, .seat = s, .face = cast_die()};
    Outlook after = table;
    int fatal = 0;
    suffer(&after, s, pause.face);
    LIVING (&after, t) fatal |= after.position[t] >= after.sauron;
    if (pause.face && (fatal || table.held & BIT(MITHRIL))) window(&pause, fatal);
    if (pause.kind == AFTER_ROLL) suffer(&table, s, pause.face);
    meet_sauron(), pay_debts();
    return pause.face;
}

static void resolve(void) {
    meet_sauron(), pay_debts();
    LIVING (&table, s)
        while (table.rolls[s]) record(), roll(s);
}
