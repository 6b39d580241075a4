// Practice games. They follow the rules closely, but dice wait until a move or an event is otherwise over.

static void turn_up_tile(void) {
    int tile = tiles[tiles_turned++];
    table.tiles[tile]--, table.foreseen -= table.foreseen > 0;
    if (tile <= FRIEND) {
        table.phase = FIRST_CARD;
        CHANGE(advance(&table, spaces_left(&table, tile) ? tile : pick_line(table.active, 1, 0), 1));
    }
    if (tile == SUNDIAL) table.due = 1;
    if (tile == SUNDIAL_CARDS) priced_sundial(PAY_CARDS);
    if (tile == SUNDIAL_ITEMS) priced_sundial(PAY_ITEMS);
    if (tile == EYE_TILE) demand(EYE);
    if (tile == RING_TILE) {
        window(&(Pause){RING_HARM, .free = 1}, gap(&table, table.bearer) <= 1);
        table.position[table.bearer] += !finished(&table);
    }
    resolve();
    for (int free = 1; table.due && !finished(&table); free = 0) {
        record(), window(&(Pause){QUIET, .free = free}, event_is_deadly());
        if (table.due && !finished(&table)) happen(), resolve();
    }
}

static void make_move(int s) {
    Outlook o = view(s);
    Choice move = habits[s].scripted ? novice_move(&o) : choose_move(&o);
    if (move.kind == PLAY) {
        give_up(s, move.what), table.rolls[s] += move.what == GOLLUM;
        CHANGE(advance(&table, move.whom, COUNT[move.what]));
    }
    if (move.kind == DRAW) CHANGE(table.size[s] += 2);
    if (move.kind == HEAL) heal(&table, s, 1);
    table.phase = move.kind == PLAY && table.phase == FIRST_CARD ? FIRST_CARD + COLOUR[move.what] : TURN_OVER;
    resolve();
}

// The active player uses aid, turns up a tile or makes a move, with all that follows from it.
static void take_step(void) {
    record();
    if (!use_aid(table.active, &(Pause){QUIET, .free = tiles_turned > 0}, 1))
        table.phase == TILE ? turn_up_tile() : make_move(table.active);
    if (finished(&table))
        table.due = 0;
    else if (table.phase == TURN_OVER)
        table.active = next_living(&table, table.active), table.phase = TILE;
}

static void play_scenario(void) {
    int count = tiles_turned = 0;
    for (int tile = 1; tile <= EYE_TILE; tile++)
        for (int i = 0; i < table.tiles[tile]; i++) tiles[count++] = tile;
    shuffle(tiles, count);
    while (!finished(&table)) take_step();
}

static void deal_gifts(int first, int first_yellow) {
    int8_t cards[12];
    int seats[5], count = clockwise(seats);
    record();
    for (int i = 0; i < 12; i++) cards[i] = i < 8 ? first + i : first_yellow + i - 8, table.held |= BIT(cards[i]);
    table.unclaimed &= ~table.held, shuffle(cards, 12);
    for (int i = 0; i < MIN(12, 4 * count); i++)
        put(&hands[seats[i % count]], cards[i]), table.size[seats[i % count]]++;
    table.phase = TILE;
}

// A white card is a Wild to Frodo, and anybody else may be short of the Friend that leaving Rivendell costs.
static void hold_council(void) {
    LIVING (&table, s) {
        Outlook o = view(s);
        int left = next_living(&table, s), friends = 0, card = 0;
        for (int i = 0; i < o.hand.count; i++) friends += symbol_of(o.hand.cards[i], s) == FRIEND;
        if (left == FRODO) {
            for (int white = FIGHT; white <= FRIEND; white++)
                if (holds(&o.hand, white) && (white != FRIEND || friends > 1)) card = white;
        } else if (friends > (s != FRODO))
            card = holds(&o.hand, 8) ? 8 : FRIEND;
        if (card && !habits[s].scripted) hand_over(s, left, card), table.size[s]--, table.size[left]++;
    }
}

static void set_up(int seats, int sauron) {
    table = (Outlook){.unclaimed = BIT(CARD_KINDS) - BIT(WHITE_WILD + 1),
                      .seats = seats,
                      .me = -1,
                      .sauron = sauron,
                      .hard = sauron == 10,
                      .gandalf = 62,
                      .tiles = {0, 3, 3, 3, 3, 6, 1, 1, 2, 1}};
    memset(hands, 0, sizeof hands), memset(seen, 0, sizeof seen), deck_size = discard_count = 0;
    for (int card = 1; card <= WHITE_WILD; card++)
        for (int i = card <= 4 ? 7 : card <= 8 ? 5 : 12; i--;) discards[discard_count++] = card;
    for (int s = 0; s < seats; s++) table.alive[s] = 1, table.size[s] = 6;
}

static void travel_to_moria(void) {
    demand(BAG_END), deal_gifts(10, ATHELAS), hold_council(), demand(RIVENDELL), resolve();
}

static void leave_scenario(void) {
    Pause check = {.kind = BEFORE_CHECK, .seat = -1};
    Outlook after = table;
    check_tokens(&after, -1);
    window(&check, dangerous(&after)), check_tokens(&table, check.seat), meet_sauron(), CHANGE(pass_ring(&table));
    if (table.phase == HAVEN) deal_gifts(20, BELT), demand(REST), demand(LOTHLORIEN), resolve();
}

static void play_game(int seats, int sauron, int people) {
    set_up(seats, sauron), table.people = people;
    for (int s = 0; s < seats; s++) draw_habits(s, people >> s & 1);
    for (int w = 0, s = below(seats); w < WATCHERS; w++, s = (s + seats / 2) % seats) {
        while (people >> s & 1) s = (s + 1) % seats;
        watchers[w].seat = s, watchers[w].count = 0;
    }
    if (setjmp(game_over)) return;
    deal(0), travel_to_moria();
    for (play_scenario(); table.stage != MORDOR; play_scenario()) leave_scenario();
    // The odds teach more than one roll of them would.
    reward = at_mount_doom(table), victory = 0;
    for (int i = 0, s = table.active; i < seats && !victory; i++, s = (s + 1) % seats)
        if (table.alive[s]) victory = table.alive[s] = uniform() >= fatal_odds(&table, s);
}
