// A practice game's events and payments.

enum { GROUP = 1, ONE_PLAYER, EACH_PLAYER, ACTIVE_PLAYER, RING_BEARER };  // numbered as in pieces.py

// Who is asked for what. The events that the board decides are in `test_condition`.
static const struct {
    int payer, turned_symbols;
    Cost cost;
} TERMS[] = {
    [SPEAK_FRIEND] = {GROUP, .cost.symbols = {[FRIEND] = 1, [WILD] = 1}},
    [WATCHER] = {EACH_PLAYER, .cost.symbols[HIDE] = 1},
    [STONE] = {ACTIVE_PLAYER, .turned_symbols = 2},
    [ORCS_ATTACK] = {GROUP, .cost.symbols[FIGHT] = 5},
    [FLY] = {ONE_PLAYER, .cost.steps = 3},
    [WORMTONGUE] = {ONE_PLAYER, .cost.symbols = {[FIGHT] = 1, [FRIEND] = 1}},
    [ORTHANC] = {ACTIVE_PLAYER, .turned_symbols = 2},
    [STORM] = {GROUP, .cost.tokens = {1, 1, 1}},
    [MEET_GOLLUM] = {GROUP, .cost.shields = 7},
    [FACES] = {EACH_PLAYER, .cost.symbols[WILD] = 1},
    [POOL] = {ONE_PLAYER, .cost.shields = 5},
    [SEARCH] = {RING_BEARER, .turned_symbols = 3},
    [SHELOB_APPEARS] = {ACTIVE_PLAYER, .cost.rolls = 2},
    [SHELOB_ATTACKS] = {GROUP, .cost.symbols[FIGHT] = 7},
    [SAM_SAVES] = {EACH_PLAYER, .cost.shields = 3},
    [NAZGUL] = {ONE_PLAYER, .cost.card = EOWYN},
    [PELENNOR] = {EACH_PLAYER, .cost.tokens[1] = 1},
    [MOUTH] = {EACH_PLAYER, .cost.tokens[2] = 1},
    [SURROUNDED] = {GROUP, .cost.cards = 7},
    [PAY_CARDS] = {GROUP, .cost.cards = 3},
    [PAY_ITEMS] = {GROUP, .cost = {.cards = 1, .any_token = 1, .shields = 1}},
    [EYE] = {ONE_PLAYER, .cost.steps = 2},
    [BAG_END] = {ONE_PLAYER, .cost.symbols[HIDE] = 2},
    [RIVENDELL] = {EACH_PLAYER, .cost.symbols[FRIEND] = 1},
    [REST] = {EACH_PLAYER, .cost.shields = 2},
    [LOTHLORIEN] = {EACH_PLAYER, .cost.symbols[WILD] = 1},
};

static void rest(int s) {
    Outlook o = view(s);
    Choice choice = {.value = -1};
    if (habits[s].scripted)
        choice = novice_rest(&o);
    else
        consider_rest(&choice, &o);
    CHANGE(choice.kind == DRAW ? (void)(table.size[s] += 2) : heal(&table, s, 1));
}

static int clockwise(int* seats) {
    int count = 0;
    for (int i = 0; i < table.seats; i++)
        if (table.alive[(table.active + i) % table.seats]) seats[count++] = (table.active + i) % table.seats;
    return count;
}

// A bot leaves a cost in steps or shields to any bot among `later` who would miss it less.
static int is_willing(const Outlook* o, const Outlook* plan, int challenge, Cost cost, const int* later, int count) {
    if (challenge == FACES && o->shields[o->me] < 3) return 1;
    if (habits[o->me].scripted) return novice_pays(o, challenge, &cost);
    float mine = value_if_met(*plan, challenge, o->me);
    if (shift(mine, count ? TROUBLE : 0) < value_if_unmet(*o, challenge)) return 0;
    for (int i = 0; i < count && (cost.steps || cost.shields); i++)
        if (o->shields[later[i]] >= cost.shields && !(o->people >> later[i] & 1)) {
            Outlook p = *o;
            p.shields[later[i]] -= cost.shields, p.position[later[i]] += cost.steps;
            if (value_if_met(p, challenge, later[i]) > shift(mine, WILLINGNESS)) return 0;
        }
    return 1;
}

// Ask one seat for the whole cost.
static int ask(int s, int challenge, Cost cost, const int* later, int count) {
    Outlook o = view(s), plan = o;
    Hand paid = {0};
    if (!share(&plan, cost, ALONE(s), &paid) || !is_willing(&o, &plan, challenge, cost, later, count)) return 0;
    hand_in(&plan, &paid), CHANGE(met(&table, challenge, s));
    if (challenge == SAM_SAVES || challenge == REST) rest(s);
    return 1;
}

static void ask_seat(int s, int challenge, Cost cost) {
    if (!ask(s, challenge, cost, NULL, 0)) unmet(&table, challenge, s);
}

static void ask_each(int challenge, Cost cost) {
    int seats[5], count = clockwise(seats);
    for (int i = 0; i < count; i++) ask_seat(seats[i], challenge, cost);
}

static void ask_one(int challenge, Cost cost) {
    int seats[5], count = clockwise(seats);
    for (int i = 0; i < count; i++)
        if (ask(seats[i], challenge, cost, seats + i + 1, count - i - 1)) return;
    unmet(&table, challenge, table.active);
}

// Who pays with the seat at `place`. A person is given a share only while a bot could still make up for it.
static Payers payers_with(const int* seats, int count, int place, int second_round, int pledged) {
    Payers payers = {1, 1, {seats[place]}};
    int shares[5] = {0}, bot_follows = 0;
    for (int i = place + 1; i < count; i++) bot_follows |= !(table.people >> seats[i] & 1);
    for (int i = place + 1; i < count && !habits[seats[place]].scripted; i++)
        if (!second_round && (!(table.people >> seats[i] & 1) || pledged || bot_follows))
            shares[i] = 1, payers.seats[payers.count++] = seats[i];
    payers.sharing = payers.count;
    for (int i = second_round ? place : 0; i < count; i++)
        if (i != place && !shares[i]) payers.seats[payers.count++] = seats[i];
    return payers;
}

static void ask_group(int challenge, Cost cost) {
    int seats[5], count = clockwise(seats), discarded = discard_count;
    Outlook before = table;
    Cost whole = cost;
    Hand old[5];
    memcpy(old, hands, sizeof old);
    for (int turn = 0; turn < 2 * count; turn++) {
        int s = seats[turn % count], pledged = memcmp(&cost, &whole, sizeof cost) != 0;
        if (turn == count && !pledged) break;
        Outlook o = view(s), plan = o, refusal = before;
        Hand paid = {0}, unused = {0};
        refusal.me = s, refusal.hand = old[s];
        // As if a pledge were made already, since one is all that the second round takes.
        Payers payers = payers_with(seats, count, turn % count, turn >= count, 1);
        if (!share(&plan, cost, &payers, &paid)) continue;
        if (table.people && !pledged && !paid.count && plan.shields[s] == o.shields[s] && !memcmp(plan.tokens[s], o.tokens[s], 3)) {
            payers = payers_with(seats, count, turn, 0, 0), plan = o;
            if (!share(&plan, cost, &payers, &paid)) continue;
        }
        if (habits[s].scripted ? !novice_pays(&o, challenge, &cost)
                               : shift(value_if_met(plan, challenge, s), TROUBLE) < value_if_unmet(refusal, challenge))
            continue;
        o.hand = paid, pay_symbols(&o, &cost, 0, &unused);
        if (cost.cards) cost.cards -= paid.count;
        cost.shields -= table.shields[s] - plan.shields[s];
        for (int kind = 0; kind < 3; kind++)
            if (plan.tokens[s][kind] < table.tokens[s][kind]) cost.tokens[kind] = cost.any_token = 0;
        hand_in(&plan, &paid);
        if (!memcmp(&cost, &(Cost){0}, sizeof cost)) {
            CHANGE(met(&table, challenge, s));
            return;
        }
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

static void demand(int challenge) {
    int turned = TERMS[challenge].turned_symbols;
    Cost cost = turned ? turned_up(turned) : TERMS[challenge].cost;
    switch (TERMS[challenge].payer) {
        case GROUP: ask_group(challenge, cost); break;
        case ONE_PLAYER: ask_one(challenge, cost); break;
        case EACH_PLAYER: ask_each(challenge, cost); break;
        case ACTIVE_PLAYER: ask_seat(table.active, challenge, cost); break;
        case RING_BEARER: ask_seat(table.bearer, challenge, cost);
    }
}

static void happen(void) {
    int tested;
    CHANGE(tested = test_condition(&table));
    if (!tested) table.due = 0, demand(6 * table.stage + ++table.events);
}

static int event_is_deadly(void) {
    Outlook o = table;
    do {
        if (test_condition(&o)) break;
        int challenge = 6 * o.stage + ++o.events, each = TERMS[challenge].payer == EACH_PLAYER;
        const int8_t* tokens = TERMS[challenge].cost.tokens;
        o.due = 0;
        LIVING (&o, s)
            if (each ? !(tokens[1] && o.tokens[s][1]) && !(tokens[2] && o.tokens[s][2]) : s == o.active) unmet(&o, challenge, s);
    } while (o.due);
    return dangerous(&o);
}

static void priced_sundial(int challenge) {
    LIVING (&table, s)
        if (holds(&hands[s], STAFF)) {
            Payers bots = {1, 1, {s}};
            LIVING (&table, t)
                if (t != s && !(table.people >> t & 1)) bots.seats[bots.count++] = t, bots.sharing++;
            Outlook o = view(s), plan = o;
            float without = value_if_unmet(o, challenge);
            if (share(&plan, TERMS[challenge].cost, &bots, &(Hand){0})) without = fmaxf(without, judge(&plan));
            spend(&o, STAFF);
            if (habits[s].scripted || judge(&o) > without) return give_up(s, STAFF);
        }
    demand(challenge);
}
