"""The methods about accounts, and who may call them."""

from google.protobuf.timestamp_pb2 import Timestamp

from tablestream.api.store.v1.matchmaking_pb2 import AccountOrigin, StoredAccount
from tablestream.api.v1 import players_pb2 as api
from tablestream.infra.auth.callers import ANYONE, Caller, Role
from tablestream.infra.auth.tokens import Tokens
from tablestream.infra.errors import CommonReason, invalid
from tablestream.infra.eventlog.idempotency import check_repeat, fingerprint, id_for_request, new_id
from tablestream.infra.fields import check_id, check_request_id, check_text
from tablestream.infra.load.priority import Priority
from tablestream.infra.rpc.handlers import rpc
from tablestream.matchmaking.accounts.account import DEVICE, ROLES, as_account, as_player, new_credential
from tablestream.matchmaking.accounts.accounts import Accounts
from tablestream.matchmaking.accounts.devices import Devices, caller_for
from tablestream.matchmaking.accounts.players import Players
from tablestream.matchmaking.accounts.settings import AccountSettings
from tablestream.matchmaking.errors import MatchmakingReason
from tablestream.matchmaking.limits import Limits
from tablestream.matchmaking.settings import MatchmakingSettings
from tablestream.matchmaking.storage.kind import as_timestamp

MAX_BATCH = 1000
MAX_USER_ID_BYTES = 256

_PLAYER = api.ACCOUNT_ROLE_PLAYER


class AccountMethods:
    """Implements the methods of `MatchmakingService` that concern accounts."""

    def __init__(
        self,
        settings: MatchmakingSettings,
        tokens: Tokens,
        accounts: Accounts,
        devices: Devices,
        players: Players,
        limits: Limits,
    ) -> None:
        self._settings = settings
        self._tokens = tokens
        self._accounts = accounts
        self._devices = devices
        self._players = players
        self._limits = limits

    @rpc(*ANYONE)
    async def register_player(self, request: api.RegisterPlayerRequest, caller: Caller) -> api.RegisterPlayerResponse:
        if not self._settings.open_registration:
            raise MatchmakingReason.REGISTRATION_CLOSED()
        name, player_id = self._name(request.display_name), new_id("p")
        await self._limits.count_registration(caller)
        credential = new_credential(player_id)
        origin = AccountOrigin(role=_PLAYER, bot_account=request.bot_account)
        await self._accounts.create(player_id, origin, name, credential)
        account = await self._accounts.get(player_id)
        token, expires = self._token(caller_for(account))
        return api.RegisterPlayerResponse(
            player=as_player(account), token=token, expire_time=expires, credential=credential
        )

    @rpc(*ANYONE, priority=Priority.CONNECT)
    async def refresh_token(self, request: api.RefreshTokenRequest, caller: Caller) -> api.RefreshTokenResponse:
        if (credential := request.credential.strip()).startswith(DEVICE):
            account, holder = await self._devices.refresh(credential)
        else:
            holder = caller_for(account := await self._accounts.holder(credential))
        token, expires = self._token(holder)
        return api.RefreshTokenResponse(token=token, expire_time=expires, account=as_account(account))

    @rpc(*ANYONE)
    async def rotate_credential(
        self, request: api.RotateCredentialRequest, caller: Caller
    ) -> api.RotateCredentialResponse:
        await self._limits.count_change(caller)
        account, new = await self._accounts.rotate(request.credential.strip(), check_request_id(request.request_id))
        token, expires = self._token(caller_for(account))
        return api.RotateCredentialResponse(credential=new, token=token, expire_time=expires)

    @rpc(*ANYONE)
    async def revoke_credential(
        self, request: api.RevokeCredentialRequest, caller: Caller
    ) -> api.RevokeCredentialResponse:
        if request.credential.strip().startswith(DEVICE):
            account = await self._devices.sign_out(request.credential.strip())
            return api.RevokeCredentialResponse(account=as_account(account))
        if request.WhichOneof("target") != "account_id":
            account_id = (await self._accounts.holder(request.credential.strip())).stamp.id
        elif caller.role is Role.OPERATOR:
            account_id = check_id("account_id", request.account_id)
        else:
            raise CommonReason.ROLE_NOT_ALLOWED("Only an operator may revoke a credential without showing it.")
        return api.RevokeCredentialResponse(account=as_account(await self._accounts.set_credential(account_id, None)))

    @rpc(Role.PLAYER, Role.APP, Role.ORGANISER, Role.OPERATOR)
    async def revoke_tokens(self, request: api.RevokeTokensRequest, caller: Caller) -> api.RevokeTokensResponse:
        account_id = check_id("account_id", request.account_id or caller.subject)
        if account_id != caller.subject and caller.role is not Role.OPERATOR:
            await self._players.managed(caller, account_id, "account_id")
        await self._limits.count_change(caller)
        await self._accounts.revoke_tokens(account_id)
        return api.RevokeTokensResponse()

    @rpc(Role.APP, priority=Priority.CONNECT)
    async def exchange_user(self, request: api.ExchangeUserRequest, caller: Caller) -> api.ExchangeUserResponse:
        if not 1 <= len(request.user_id.encode()) <= MAX_USER_ID_BYTES:
            raise invalid("user_id", f"must be 1 to {MAX_USER_ID_BYTES} bytes")
        player_id = await self._accounts.user_of(caller.subject, request.user_id)
        account = await self._accounts.find(player_id)
        if account is not None and account.deleted:
            player_id, account = await self._accounts.successor(account, request.user_id)
        lock = request.name_locked if request.HasField("name_locked") else None
        if account is None:
            name = self._name(request.display_name)
            await self._limits.count_registration(caller)
            origin = AccountOrigin(role=_PLAYER, bot_account=request.bot_account, app_id=caller.subject)
            await self._accounts.create(player_id, origin, name, name_locked=request.name_locked)
            account = await self._accounts.get(player_id)
        elif not account.banned:
            name = self._name(request.display_name) if self._is_new_name(account, request.display_name) else ""
            if name or lock not in (None, account.name_locked):
                await self._limits.count_change(caller)
                account = await self._accounts.rename(player_id, name, by_app=True, lock=lock)
        token, expires = self._token(caller_for(account, caller))
        return api.ExchangeUserResponse(player=as_player(account), token=token, expire_time=expires)

    @rpc(Role.OPERATOR)
    async def issue_credential(
        self, request: api.IssueCredentialRequest, caller: Caller
    ) -> api.IssueCredentialResponse:
        if request.account_id:
            if request.role or request.display_name or request.bot_account:
                raise invalid("account_id", "names an existing account, so leave out the fields of a new one")
            credential = new_credential(check_id("account_id", request.account_id))
            account = await self._accounts.set_credential(request.account_id, credential)
            return api.IssueCredentialResponse(account=as_account(account), credential=credential)
        if request.role not in ROLES:
            raise invalid("role", "must be player, app, organiser or operator")
        if request.bot_account and request.role != _PLAYER:
            raise invalid("bot_account", "is only for players")
        account_id = id_for_request("a", caller.subject, request.request_id)
        credential = new_credential(account_id)
        origin = AccountOrigin(role=request.role, bot_account=request.bot_account, fingerprint=fingerprint(request))
        if not await self._accounts.create(account_id, origin, self._name(request.display_name), credential):
            check_repeat((await self._accounts.get(account_id)).origin.fingerprint, request)
            await self._accounts.set_credential(account_id, credential)
        account = await self._accounts.get(account_id)
        return api.IssueCredentialResponse(account=as_account(account), credential=credential)

    @rpc(Role.APP, Role.OPERATOR)
    async def set_ban(self, request: api.SetBanRequest, caller: Caller) -> api.SetBanResponse:
        account_id, by_app = check_id("account_id", request.account_id), caller.role is Role.APP
        if by_app:
            await self._players.managed(caller, account_id, "account_id")
            await self._limits.count_change(caller)
        account = await self._accounts.set_ban(account_id, request.banned, by_app=by_app)
        return api.SetBanResponse(account=as_account(account))

    @rpc(Role.PLAYER, Role.APP)
    async def rename_player(self, request: api.RenamePlayerRequest, caller: Caller) -> api.RenamePlayerResponse:
        player, name = await self._players.acting(caller, request.player_id), self._name(request.display_name)
        await self._limits.count_change(caller)
        account = await self._accounts.rename(player.id, name, by_app=caller.role is Role.APP)
        return api.RenamePlayerResponse(player=as_player(account))

    @rpc(*ANYONE)
    async def batch_get_players(
        self, request: api.BatchGetPlayersRequest, caller: Caller
    ) -> api.BatchGetPlayersResponse:
        if len(request.ids) > MAX_BATCH:
            raise invalid("ids", f"must be at most {MAX_BATCH}")
        return api.BatchGetPlayersResponse(players=(await self._players.find(request.ids)).values())

    def _name(self, text: str) -> str:
        return check_text("display_name", text, self._settings.max_name_characters)

    def _is_new_name(self, account: StoredAccount, text: str) -> bool:
        """An app sends its user's name at every sign-in, so a stored name passes even if a new one like it wouldn't."""
        return bool(text) and text.strip() != account.display_name and self._name(text) != account.display_name

    def _token(self, holder: Caller) -> tuple[str, Timestamp]:
        token, expires = self._tokens.issue(holder, self._settings.token_seconds)
        return token, Timestamp(seconds=expires)


class SignInMethods:
    """Implements the methods of `MatchmakingService` that concern sign-in codes."""

    def __init__(
        self,
        settings: MatchmakingSettings,
        sign_ins: AccountSettings,
        tokens: Tokens,
        devices: Devices,
        players: Players,
        limits: Limits,
    ) -> None:
        self._token_seconds = settings.token_seconds
        self._tokens = tokens
        self._devices = devices
        self._players = players
        self._limits = limits
        self._count_try = limits.rate("sign-ins", sign_ins.sign_ins_per_second, sign_ins.sign_in_burst, by_address=True)

    @rpc(Role.PLAYER, Role.APP)
    async def create_sign_in_code(
        self, request: api.CreateSignInCodeRequest, caller: Caller
    ) -> api.CreateSignInCodeResponse:
        player = await self._players.acting(caller, request.player_id)
        if player.app_id and caller.role is Role.PLAYER:
            # Otherwise a user could turn the one hour's token that their app gave them into a lasting credential.
            raise CommonReason.ROLE_NOT_ALLOWED("An app's user gets a sign-in code from their app.")
        await self._limits.count_change(caller)
        code, expires = await self._devices.create_code(player.id)
        return api.CreateSignInCodeResponse(code=code, expire_time=as_timestamp(expires))

    @rpc(*ANYONE, priority=Priority.CONNECT)
    async def redeem_sign_in_code(
        self, request: api.RedeemSignInCodeRequest, caller: Caller
    ) -> api.RedeemSignInCodeResponse:
        await self._count_try(caller)
        account, holder, credential = await self._devices.redeem(request.code, validate_only=request.validate_only)
        if request.validate_only:
            return api.RedeemSignInCodeResponse(player=as_player(account))
        token, expires = self._tokens.issue(holder, self._token_seconds)
        return api.RedeemSignInCodeResponse(
            player=as_player(account), token=token, expire_time=Timestamp(seconds=expires), credential=credential
        )
