"""Sign-in codes, and the devices that redeem them."""

import asyncio
from dataclasses import replace

import grpc
import pytest

from tablestream.matchmaking.accounts.devices import MAX_CODES, MAX_DEVICES
from tests.integration.matchmaking.test_identity import stops_working, works
from tests.support.stack import eventually, refusal


async def device(club, asker, **fields):
    made = await club.anybody.RedeemSignInCode(code=(await asker.CreateSignInCode(**fields)).code)
    return replace(club.anybody, token=made.token, id=made.player.id, credential=made.credential)


async def refreshes(visitor):
    try:
        return (await visitor.RefreshToken(credential=visitor.credential)).account.id == visitor.id
    except grpc.aio.AioRpcError:
        return False


async def test_a_code_signs_one_device_in_however_it_is_typed_and_is_stored_only_as_a_hash(club):
    await club.open()
    ada = await club.player()
    code = (await ada.CreateSignInCode()).code
    assert code not in repr(await club.dump())
    shown = await club.anybody.RedeemSignInCode(code=f" {code[:5]}-{code[5:]} ".lower(), validate_only=True)
    assert (shown.player.display_name, shown.token, shown.credential) == ("Ada", "", "")
    tries = await asyncio.gather(*(club.anybody.RedeemSignInCode(code=code) for _ in range(8)), return_exceptions=True)
    [made] = [each for each in tries if not isinstance(each, Exception)]
    assert (await refusal(club.anybody.RedeemSignInCode(code=code))).reason == "SIGN_IN_CODE_INVALID"
    phone = replace(ada, token=made.token, credential=made.credential)
    assert [await works(phone), await refreshes(phone), await works(ada), await refreshes(ada)] == [True] * 4
    assert made.credential.rpartition(".")[2] not in repr(await club.dump())


async def test_a_device_signs_out_alone_and_cant_replace_the_credential(club):
    await club.open()
    ada = await club.player()
    phone, tablet = await device(club, ada), await device(club, ada)
    for credential in (phone.credential, phone.credential.replace("tsd1", "ts1")):
        assert (await refusal(phone.RotateCredential(credential=credential))).reason == "CREDENTIAL_INVALID"
    await phone.RevokeCredential(credential=phone.credential)
    assert [await refreshes(each) for each in (phone, tablet, ada)] == [False, True, True]
    assert await works(tablet)
    await ada.RotateCredential(credential=ada.credential)
    assert not await refreshes(tablet)


@pytest.mark.parametrize("whose", ["user", "app"])
async def test_revoking_the_tokens_of_a_user_or_their_app_ends_their_codes_and_devices(club, whose):
    await club.open()
    app = await club.account("APP")
    user = await club.user(app, "u1")
    assert (await refusal(user.CreateSignInCode())).reason == "ROLE_NOT_ALLOWED"
    phone, code = await device(club, app, player_id=user.id), (await app.CreateSignInCode(player_id=user.id)).code
    phone = replace(phone, token=(await phone.RefreshToken(credential=phone.credential)).token)
    assert await works(phone)
    await app.RevokeTokens(account_id={"user": user, "app": app}[whose].id)
    await stops_working(phone)
    assert not await refreshes(phone)
    assert (await refusal(club.anybody.RedeemSignInCode(code=code))).reason == "SIGN_IN_CODE_INVALID"


async def test_a_ban_of_a_user_or_their_app_voids_a_code_for_good_and_a_device_while_it_lasts(club):
    await club.open()
    app = await club.account("APP")
    user = await club.user(app, "u1")
    phone = await device(club, app, player_id=user.id)
    for target in (user, app):
        code = (await app.CreateSignInCode(player_id=user.id)).code
        for banned in (True, False):
            await club.operator.SetBan(account_id=target.id, banned=banned)
            assert (await refusal(club.anybody.RedeemSignInCode(code=code))).reason == "SIGN_IN_CODE_INVALID"
            assert await refreshes(phone) != banned


async def test_codes_and_idle_devices_expire_and_leave_nothing(club):
    await club.open(sign_in_code_seconds=0.1)
    ada = await club.player()
    before = await club.dump()
    code = (await ada.CreateSignInCode()).code

    async def as_before():
        return await club.keys("{accounts}:*") == sorted(before)

    await eventually(as_before)
    assert (await refusal(club.anybody.RedeemSignInCode(code=code))).reason == "SIGN_IN_CODE_INVALID"
    replica = await club.stack.replica("matchmaking", sign_in_code_seconds=600, device_idle_seconds=0.1)
    phone = await ada.via(replica).RedeemSignInCode(code=(await ada.via(replica).CreateSignInCode()).code)
    await eventually(as_before)
    assert not await refreshes(replace(ada, credential=phone.credential))


async def test_only_the_newest_codes_and_the_devices_last_used_are_kept(club):
    await club.open()
    ada = await club.player()
    codes = [(await ada.CreateSignInCode()).code for _ in range(MAX_CODES + 1)]
    assert (await refusal(club.anybody.RedeemSignInCode(code=codes[0]))).reason == "SIGN_IN_CODE_INVALID"
    assert (await club.anybody.RedeemSignInCode(code=codes[1], validate_only=True)).player.id == ada.id
    devices = [await device(club, ada) for _ in range(MAX_DEVICES)]
    assert await refreshes(devices[0])
    devices.append(await device(club, ada))
    assert [await refreshes(each) for each in devices] == [True, False] + [True] * (MAX_DEVICES - 1)


async def test_guessing_is_limited(club):
    await club.open(sign_in_burst=3, sign_ins_per_second=0.001)
    reasons = [(await refusal(club.anybody.RedeemSignInCode(code=code))).reason for code in ["x", *["A" * 10] * 3]]
    assert reasons == ["INVALID_FIELD", "SIGN_IN_CODE_INVALID", "SIGN_IN_CODE_INVALID", "RATE_LIMITED"]
